import { LIMITS, type Runnable, slugOf, withValue } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { useEditing } from '../context';
import { ChoiceField, DurationField, NumberField, OwnProblems, ProseField, TextField } from '../fields/basic';
import { PeopleField } from '../fields/pickers';
import { Columns } from '../fields/rows';
import { TemplateField } from '../fields/template-field';
import type { Slot } from '../slot';
import type { WizardProps } from '.';
import { Variables } from './variables';

export function General({ slot }: WizardProps): ReactNode {
  const draft = slot.value;
  const agent = draft.kind === 'agent' && slot.holding(draft);
  const limits = slot.at('limits').pruned();
  const sharedWith = slot.at('sharedWith');
  const setVisibility = (visibility: string): void =>
    slot.set(
      visibility === 'private'
        ? { ...draft, visibility }
        : withValue(withValue(draft, ['visibility'], undefined), ['sharedWith'], undefined),
    );
  return (
    <Stack gap="xl">
      <Stack gap="sm">
        <OwnProblems path={[]} />
        <Naming slot={slot} />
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
      <Section title="Sharing" description="Admins see everything.">
        <Columns>
          <ChoiceField
            slot={slot.at('visibility')}
            label="Visible to"
            usual="workspace"
            choices={[
              ['workspace', 'Everyone in the workspace'],
              ['private', 'Its author and chosen people'],
            ]}
            onChoose={setVisibility}
          />
          {(draft.visibility === 'private' || sharedWith.value) && (
            <PeopleField slot={sharedWith} label="Shared with" placeholder="Search members" />
          )}
        </Columns>
      </Section>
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
      {(Boolean(draft.steps?.length) || draft.memoryKey !== undefined) && (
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

/** Until it is saved or typed over, the identifier follows the name. */
function Naming({ slot }: { slot: Slot<Runnable> }): ReactNode {
  const { base } = useEditing();
  const draft = slot.value;
  const follows = !base && draft.name === slugOf(draft.title ?? '', '-');
  const setTitle = (title: string): void =>
    slot.set(
      withValue({ ...draft, name: follows ? slugOf(title, '-') : draft.name }, ['title'], title || undefined),
    );
  return (
    <Columns>
      <TextField
        slot={slot.at('title')}
        label="Name"
        placeholder={draft.name || 'Refund desk'}
        onChange={({ target }) => setTitle(target.value)}
      />
      <TextField
        slot={slot.at('name')}
        label="Identifier"
        description={
          base
            ? 'Links, commands and callers use it, so it stays.'
            : 'For links, commands and callers. It cannot change later.'
        }
        inputWrapperOrder={['label', 'input', 'error', 'description']}
        readOnly={base?.document.name === draft.name}
        variant={base ? 'filled' : undefined}
        required
      />
    </Columns>
  );
}
