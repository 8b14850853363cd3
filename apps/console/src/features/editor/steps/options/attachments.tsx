import type { StepOf } from '@forge/domain';
import { Text } from '@mantine/core';
import { BookOpen, GraduationCap, ListTree, Users, Wrench } from 'lucide-react';
import { AgentsField, NamesField } from '../../fields/pickers';
import { SchemaField } from '../../fields/schema-field';
import { ToolsField } from '../../fields/tools';
import type { StepOption } from './option';

type Attachment = StepOption<StepOf<'prompt'>>;

export const skills: Attachment = {
  title: 'Skills',
  icon: GraduationCap,
  fields: ['skills'],
  only: 'prompt',
  ways: [{ label: 'Skill', add: (step) => !step.skills && { skills: [] } }],
  Form: ({ slot }) => (
    <NamesField
      kinds={['skill']}
      slot={slot.at('skills')}
      label="Skills of this step"
      description="They are loaded outright, besides those that the agent may load."
    />
  ),
};

export const knowledge: Attachment = {
  title: 'Knowledge base',
  icon: BookOpen,
  fields: ['knowledge'],
  only: 'prompt',
  ways: [{ label: 'Knowledge base', add: (step) => !step.knowledge && { knowledge: [] } }],
  Form: ({ slot }) => (
    <NamesField
      kinds={['collection']}
      slot={slot.at('knowledge')}
      label="Collections of this step"
      description="They replace the agent’s. With none chosen, it searches none."
    />
  ),
};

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
