import type { AgentDefinition } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { ChoiceField } from '../fields/basic';
import { AgentsField, ModelField } from '../fields/pickers';
import { ToolsField } from '../fields/tools';
import { ModelWarning } from '../model-select';
import type { Slot } from '../slot';
import type { WizardProps } from '.';
import { ENGINES } from './engines';

export function ModelAndEngine({ slot }: WizardProps): ReactNode {
  const draft = slot.value;
  const agent = draft.kind === 'agent' && slot.holding(draft);
  const prompts = (draft.steps ?? [])
    .filter((step) => 'prompt' in step)
    .filter((step) => !step.model && !step.agent);
  const usesTools = [...(agent ? [agent.value] : []), ...prompts].some(
    ({ tools, agents }) => tools?.length || agents?.length,
  );
  return (
    <Stack gap="xl">
      <Stack gap="sm">
        {agent && <Engine slot={agent} />}
        <ModelField slot={slot.at('model')} label="Model" description="A step may choose another." />
        <ModelWarning name={draft.model} usesTools={usesTools} />
      </Stack>
      {agent && (
        <Section title="What it can use" description="In every step that does not choose its own.">
          <Stack gap="sm">
            <ToolsField slot={agent.at('tools').pruned()} label="Tools" />
            <AgentsField
              slot={agent.at('agents').pruned()}
              label="Co-agents"
              description="Agents that it can call like tools."
            />
          </Stack>
        </Section>
      )}
    </Stack>
  );
}

function Engine({ slot }: { slot: Slot<AgentDefinition> }): ReactNode {
  const { hint, Form } = ENGINES[slot.value.engine ?? 'completions'];
  const choices = Object.entries(ENGINES).map(([value, { label }]): [string, string] => [value, label]);
  return (
    <>
      <ChoiceField<string>
        slot={slot.at('engine')}
        label="Engine"
        description={hint}
        usual="completions"
        choices={choices}
      />
      {Form && <Form slot={slot} />}
    </>
  );
}
