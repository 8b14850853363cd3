import type { StepOf } from '@forge/domain';
import { Text } from '@mantine/core';
import { ListTree, Users, Wrench } from 'lucide-react';
import { AgentsField } from '../../fields/pickers';
import { SchemaField } from '../../fields/schema-field';
import { ToolsField } from '../../fields/tools';
import type { StepOption } from './option';

type Attachment = StepOption<StepOf<'prompt'>>;

export const tools: Attachment = {
  title: 'Tools',
  icon: Wrench,
  fields: ['tools'],
  only: 'prompt',
  ways: [{ label: 'Tools', add: (step) => !step.tools && { tools: [] } }],
  Form: ({ slot }) => (
    <ToolsField
      slot={slot.at('tools')}
      label="Tools of this step"
      description="They replace the agent’s. With none chosen, it has none."
    />
  ),
};

export const coAgents: Attachment = {
  title: 'Co-agents',
  icon: Users,
  fields: ['agents'],
  only: 'prompt',
  ways: [{ label: 'Co-agents', add: (step) => !step.agents && { agents: [] } }],
  Form: ({ slot }) => (
    <AgentsField
      slot={slot.at('agents')}
      label="Co-agents of this step"
      description="They replace the agent’s. With none chosen, it has none."
    />
  ),
};

export const schema: Attachment = {
  title: 'JSON Schema',
  icon: ListTree,
  fields: ['schema'],
  only: 'prompt',
  ways: [
    {
      label: 'JSON Schema',
      add: (step) =>
        !step.schema && {
          schema: { type: 'object', properties: { answer: { type: 'string' } }, required: ['answer'] },
        },
    },
  ],
  Form: ({ slot }) => (
    <>
      <Text size="xs" c="dimmed">
        The reply must have these fields. Later steps and conditions can read each one.
      </Text>
      <SchemaField slot={slot.at('schema').holding(slot.value.schema ?? {})} />
    </>
  ),
};
