import { engineOf, flatSteps } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { ParamsFields } from '../fields/model-params';
import { AgentsField, ModelField, NamesField } from '../fields/pickers';
import { ToolsField } from '../fields/tools';
import { ModelWarning } from '../model-select';
import { Engine } from './engine';
import type { WizardProps } from './props';

export function ModelAndEngine({ slot }: WizardProps): ReactNode {
  const edited = slot.value;
  const agent = edited.kind === 'agent' && slot.holding(edited);
  const prompts = flatSteps(edited)
    .filter((step) => 'prompt' in step)
    .filter((step) => !step.model && !step.agent);
  const usesTools = [...(agent ? [agent.value] : []), ...prompts].some(
    ({ tools, agents }) => tools?.length || agents?.length,
  );
  const isOutside = agent && engineOf(agent.value) === 'runs';
  // The default model never answers in the name of an agent that connects over MCP.
  const hasNoModel = Boolean(agent && agent.value.connection) && !edited.model;
  return (
    <Stack gap="xl">
      <Stack gap="sm">
        {agent && <Engine slot={agent} />}
        <ModelField
          slot={slot.at('model')}
          label="Model"
          placeholder={agent && agent.value.connection ? 'None: it answers no chat' : undefined}
          description={
            isOutside ? 'Only for judging conditions and writing memory.' : 'A step may choose another.'
          }
        />
        {!isOutside && !hasNoModel && <ModelWarning name={edited.model} usesTools={usesTools} />}
        {(!isOutside || edited.params) && !hasNoModel && <ParamsFields slot={slot.at('params').pruned()} />}
      </Stack>
      {agent && (
        <Section title="What it can use" description="In every step that does not choose its own.">
          <Stack gap="sm">
            {(!isOutside || usesTools) && (
              <>
                <ToolsField slot={agent.at('tools').pruned()} label="Tools" />
                <AgentsField
                  slot={agent.at('agents').pruned()}
                  label="Co-agents"
                  description="Agents that it can call like tools."
                />
              </>
            )}
            <NamesField
              kinds={['skill']}
              slot={agent.at('skills').pruned()}
              label="Skills"
              description={
                isOutside
                  ? 'Its runtime is given them with its instructions.'
                  : 'It sees their descriptions, and loads one when it needs it.'
              }
            />
            <NamesField
              kinds={['collection']}
              slot={agent.at('knowledge').pruned()}
              label="Knowledge"
              description={
                isOutside
                  ? 'Collections that are searched for each message, and that it cites.'
                  : 'Collections that it searches and cites.'
              }
            />
          </Stack>
        </Section>
      )}
    </Stack>
  );
}
