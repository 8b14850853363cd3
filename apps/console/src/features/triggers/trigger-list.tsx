import { isTriggerKind, type TriggerKind } from '@forge/domain';
import { Button, Group, Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { CalendarClock, Mailbox, Webhook, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { type Column, DataTable } from '../../ui/data-table';
import { useSetFilters } from '../../ui/filters';
import { TextLink } from '../../ui/links';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, Note } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { pathOf } from '../definitions/words';
import { TriggerActions } from './actions';
import { TRIGGER_DIALOGS } from './dialogs';
import { type Target, type Trigger, TRIGGER_PAGES } from './trigger';
import { TriggersChangedDocument, TriggersDocument } from './triggers.generated';

export function TriggerState({ trigger }: { trigger: Trigger }): ReactNode {
  if (trigger.pausedAt) return <Tag tone="attention">Paused</Tag>;
  return trigger.mailbox?.problem ? <Tag tone="bad">Failing</Tag> : <Tag tone="good">On</Tag>;
}

const NAME: Column<Trigger> = {
  title: 'Trigger',
  cell: ({ kind, name, words, pauseReason, mailbox }) => (
    <>
      <TextLink to={TRIGGER_PAGES[kind]} params={{ name }} fw={500}>
        {name}
      </TextLink>
      <Text size="xs" c="dimmed">
        {[words ?? `A ${kind}`, pauseReason ?? mailbox?.problem].filter(Boolean).join('. ')}
      </Text>
    </>
  ),
};
const TARGET: Column<Trigger> = {
  title: 'Starts',
  width: 180,
  cell: ({ target: { kind, name } }) => (
    <TextLink to={`${pathOf(kind)}/triggers`} params={{ name }}>
      {name}
    </TextLink>
  ),
};
const NEXT_RUN: Column<Trigger> = {
  title: 'Next run',
  width: 130,
  cell: ({ nextRuns: [next], pausedAt }) => (next && !pausedAt ? <RelativeTime at={next} /> : '–'),
};
const LAST_LOOK: Column<Trigger> = {
  title: 'Last look',
  width: 130,
  cell: ({ mailbox }) => (mailbox?.lookedAt ? <RelativeTime at={mailbox.lookedAt} /> : '–'),
};
const FACTS: Column<Trigger>[] = [
  { title: 'Runs as', width: 140, cell: ({ owner }) => owner.name },
  { title: 'State', width: 96, cell: (trigger) => <TriggerState trigger={trigger} /> },
];

/** The triggers of one agent or workflow, with ways to add them; or else the whole workspace's. */
export function TriggerList({ target, only }: { target?: Target; only?: 'mailbox' }): ReactNode {
  const { after } = useSearch({ strict: false });
  const query = useLoad(TriggersDocument, { kind: only, target: target?.name, after });
  useLive(TriggersChangedDocument, query.refresh);
  const actions: Column<Trigger> = {
    title: 'Actions',
    untitled: true,
    width: 62,
    cell: (trigger) => <TriggerActions trigger={trigger} onChanged={query.refresh} />,
  };
  const empty = only ? (
    <EmptyState icon={Mailbox} title="No mailboxes yet" manual="reference/mail#mailboxes">
      A mailbox starts an agent or workflow for each new message in a folder, with its text and attachments.
    </EmptyState>
  ) : (
    <EmptyState icon={Zap} title="No triggers yet" manual="guides/oauth-webhook">
      A schedule starts runs at set times, a webhook when another system calls, and a mailbox when mail comes.{' '}
      {!target && 'Add them under Triggers on the page of an agent or workflow.'}
    </EmptyState>
  );
  const webhooksOff = !only && query.data?.webhooksEnabled === false;
  return (
    <Stack gap="sm">
      {webhooksOff && <Note tone="attention">The operator has turned webhooks off.</Note>}
      {target && <Adding target={target} webhooksOff={webhooksOff} onSaved={query.refresh} />}
      <PagedList query={query} select={(data) => data.triggers} empty={empty}>
        {(rows) => (
          <DataTable
            label="Triggers"
            columns={[NAME, ...(target ? [] : [TARGET]), only ? LAST_LOOK : NEXT_RUN, ...FACTS, actions]}
            rows={rows}
          />
        )}
      </PagedList>
    </Stack>
  );
}

function Adding({
  target,
  webhooksOff,
  onSaved,
}: {
  target: Target;
  webhooksOff: boolean;
  onSaved: () => void;
}): ReactNode {
  const { add = '', name, message } = useSearch({ strict: false });
  const setFilters = useSetFilters();
  const [opened, setOpened] = useState<TriggerKind>();
  const mayExpose = useHasRole('admin') || target.trustedVersion === null;
  if (!useHasRole('builder')) return null;
  const kind = opened ?? (isTriggerKind(add) ? add : undefined);
  const Form = kind && TRIGGER_DIALOGS[kind];
  const close = (): void =>
    opened ? setOpened(undefined) : setFilters({ add: undefined, name: undefined, message: undefined }, true);
  return (
    <Group gap="xs">
      <Button variant="default" leftSection={<CalendarClock />} onClick={() => setOpened('schedule')}>
        New schedule
      </Button>
      <Button
        variant="default"
        leftSection={<Webhook />}
        disabled={webhooksOff || !mayExpose}
        onClick={() => setOpened('webhook')}
      >
        New webhook
      </Button>
      <Button
        variant="default"
        leftSection={<Mailbox />}
        disabled={!mayExpose}
        onClick={() => setOpened('mailbox')}
      >
        New mailbox
      </Button>
      {!mayExpose && (
        <Text size="xs" c="dimmed">
          Only an admin gives a webhook or a mailbox to what is trusted.
        </Text>
      )}
      {Form && <Form target={target} prefilled={{ name, message }} onSaved={onSaved} onClose={close} />}
    </Group>
  );
}
