import { LIMITS } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { useEditing } from '../context';
import { ChoiceField, DurationField, NumberField, OwnProblems, ProseField } from '../fields/basic';
import { Naming, Sharing } from '../fields/identity';
import { Columns, Entries, Row } from '../fields/rows';
import { TemplateField } from '../fields/template-field';
import type { WizardProps } from './props';
import { Variables } from './variables';

export function General({ slot }: WizardProps): ReactNode {
  const edited = slot.value;
  const agent = edited.kind === 'agent' && slot.holding(edited);
  const limits = slot.at('limits').pruned();
  const { base } = useEditing();
  return (
    <Stack gap="xl">
      <Stack gap="sm">
        <OwnProblems path={[]} />
        <Naming slot={slot} savedAs={base?.document.name} example="Refund desk" />
        <ProseField
          slot={slot.at('description')}
          label="Description"
          placeholder="What it is for, in a sentence"
        />
        <ChoiceField
          slot={slot.at('role')}
          label="Role"
          usual="user"
          choices={[
            ['user', 'User initiated: people run it and chat with it'],
            ['utility', 'Utility: only other agents and workflows start it'],
          ]}
        />
        {agent && (
          <>
            <ProseField
              slot={agent.at('instructions')}
              label="Instructions"
              description="Its goal, and how it should behave in every step."
              minRows={5}
            />
            <ProseField
              slot={agent.at('agentsMd')}
              label="AGENTS.md"
              description="Conventions and background, which follow the instructions."
              minRows={2}
            />
          </>
        )}
      </Stack>
      <Section title="Variables" description="Values that each run asks for, and that steps can insert.">
        <Variables slot={slot.at('variables').pruned()} />
      </Section>
      <Section
        title="Labels"
        description="What its runs are found by, such as an order’s number. A label can insert variables and the input."
      >
        <Entries<string> slot={slot.at('labels').pruned()} noun="label" blank="">
          {(entry) => (
            <Row name={entry.name} actions={entry.remove}>
              <TemplateField slot={entry.slot} name={`Value of label ${entry.label}`} keepEmpty />
            </Row>
          )}
        </Entries>
      </Section>
      <Sharing slot={slot} />
      <Section title="Limits" description="A run that reaches one of these fails.">
        <Columns>
          <NumberField
            slot={limits.at('maxSteps')}
            label="Steps in a run"
            placeholder={String(LIMITS.defaultMaxSteps)}
          />
          <NumberField
            slot={limits.at('maxTurns')}
            label="Model calls in a step"
            placeholder={String(LIMITS.defaultMaxTurns)}
          />
          <DurationField slot={limits.at('timeout')} label="Time" placeholder="No limit" />
          <NumberField
            slot={limits.at('spendUsd')}
            label="Spend in USD"
            placeholder="No limit"
            allowDecimal
          />
        </Columns>
      </Section>
      <Section title="Queue" description="Runs beyond this number wait for their turn.">
        <NumberField slot={limits.at('concurrency')} label="Runs at once" placeholder="No limit" maw={200} />
      </Section>
      {(Boolean(edited.steps?.length) || edited.memoryKey !== undefined) && (
        <Section title="Memory" description="It lasts across runs, and everyone who runs this shares it.">
          <TemplateField
            slot={slot.at('memoryKey')}
            label="Keep a separate memory for each value of"
            placeholder="One memory for all runs"
          />
        </Section>
      )}
    </Stack>
  );
}
