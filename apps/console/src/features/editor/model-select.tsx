import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { TextLink } from '../../ui/links';
import { Note } from '../../ui/states';
import { ConnectModel } from '../settings/models/connect-model';
import { type EditorModelFragment, EditorModelsDocument } from './editor.generated';

interface Props {
  value: string | undefined;
  onChange: (name: string | undefined) => void;
  label?: string;
  description?: ReactNode;
  /** What no choice means. Default: the workspace's default. */
  placeholder?: string;
  error?: ReactNode;
  /** Default: chat. */
  type?: 'chat' | 'embedding';
}

function labelOf({ name, modelId, configured, toolCalling }: EditorModelFragment): string {
  const notes = [name !== modelId && modelId, !toolCalling && 'no tools', !configured && 'not connected'];
  return [name, ...notes].filter(Boolean).join(' · ');
}

export function ModelSelect({ value, onChange, placeholder, type = 'chat', ...props }: Props): ReactNode {
  const setup = useLoad(EditorModelsDocument, {}).data?.modelSetup;
  const models = (setup?.models ?? []).flatMap((model) =>
    model.name && model.type === type ? { value: model.name, label: labelOf(model) } : [],
  );
  const preset = type === 'chat' ? setup?.defaultModel : setup?.defaultEmbeddingModel;
  const usual = preset ? `Default (${preset.modelId})` : 'None';
  const stray = value && !models.some((model) => model.value === value) ? [value] : [];
  return (
    <NativeSelect
      data={[{ value: '', label: placeholder ?? usual }, ...stray, ...models]}
      value={value ?? ''}
      onChange={({ target }) => onChange(target.value || undefined)}
      {...props}
    />
  );
}

/** Says why the model of this name, or the default one, will not do. */
export function ModelWarning({
  name,
  usesTools,
}: {
  name: string | undefined;
  usesTools?: boolean;
}): ReactNode {
  const setup = useLoad(EditorModelsDocument, {}).data?.modelSetup;
  const isAdmin = useHasRole('admin');
  if (!setup) return null;
  const model = name ? setup.models.find((each) => each.name === name) : setup.defaultModel;
  const fix = isAdmin ? (
    <TextLink to="/settings/models" underline="always">
      Set up a model
    </TextLink>
  ) : (
    'Ask an admin to set one up'
  );
  const warn = (title: string, words: ReactNode): ReactNode => (
    <Note tone="attention" title={title}>
      {words}
    </Note>
  );
  if (!setup.ready)
    return warn(
      'No model is configured',
      <>
        Nothing that needs a model can run yet.
        <ConnectModel />
      </>,
    );
  if (!model) return !name && warn('Choose a model', 'This workspace has no default.');
  if (!model.configured)
    return warn(
      'This model is not connected',
      <>
        Its provider, {model.providerName}, has no key or address. {fix}.
      </>,
    );
  if (model.toolCalling || usesTools === undefined) return null;
  return warn(
    'This model cannot call tools',
    usesTools
      ? 'The tools and co-agents chosen here need another model.'
      : 'It can answer prompts, but not use tools or co-agents.',
  );
}
