import { Button, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { Note } from '../../../ui/states';
import { NotifyList } from '../../notifications/notify-list';
import { TargetTriggers } from '../../triggers/target-triggers';
import { useEditing } from '../context';
import { useProblem } from '../fields/basic';
import type { WizardProps } from '../wizard/props';
import { FromConsole, FromOthers, FromScripts } from './by-hand';

/** Each is one section of the step. */
const TRIGGERS = [FromConsole, FromScripts, FromOthers];

export function Triggers({ slot, saving }: WizardProps): ReactNode {
  const { edited, base } = useEditing();
  const notify = slot.at('notify').pruned();
  const isUtility = edited.role === 'utility';
  return (
    <Stack gap="xl">
      {!base?.liveVersion && !isUtility && (
        <Section
          title="Schedules, webhooks and mailboxes"
          description="These, and the commands below, start a published version."
        >
          <Button variant="default" loading={saving.busy} onClick={saving.saveForTriggers}>
            Publish and add a schedule or webhook
          </Button>
        </Section>
      )}
      {isUtility && (
        <Note tone="neutral">
          It is a utility, so only other agents and workflows start it. Its role is under General.
        </Note>
      )}
      {base && base.liveVersion > 0 && !isUtility && (
        <Section
          title="Schedules, webhooks and mailboxes"
          description="These are saved at once, and start the live version, never a draft."
        >
          <TargetTriggers key={base.version} name={base.document.name} />
        </Section>
      )}
      <Section title="Notifications">
        <NotifyList
          value={notify.value ?? []}
          onChange={(listeners) => notify.set(listeners)}
          description="However it was started. Approvers hear of their questions in any case."
          error={useProblem(notify.path)}
        />
      </Section>
      {(isUtility ? [FromOthers] : TRIGGERS).map((Trigger, index) => (
        <Trigger key={index} edited={{ ...edited, name: edited.name || 'NAME' }} />
      ))}
    </Stack>
  );
}
