import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { Note } from '../../../ui/states';
import { ConnectModel } from './connect-model';
import { ModelSetupStateDocument } from './setup.generated';

/** Says that no chat model can be used here, and offers to change that. Nothing, once one can. */
export function NoModelNotice(): ReactNode {
  const setup = useLoad(ModelSetupStateDocument, {}).data?.modelSetup;
  if (!setup || setup.ready) return null;
  return (
    <Note tone="attention" title="This workspace has no model">
      Agents and prompt steps cannot run without one. It can come from OpenAI, Anthropic, OpenRouter, Ollama
      or any server like them.
      <ConnectModel />
    </Note>
  );
}
