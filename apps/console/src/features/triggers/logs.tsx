import { formatSize } from '@forge/domain';
import type { FailureState, FiringStatus, MessageOutcome, RunStatus } from '@forge/domain';
import { useSearch } from '@tanstack/react-router';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { Section } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { StatusBadge, statusOfRun, Tag, type Tone } from '../../ui/status';
import { ExactTime } from '../../ui/time';
import { RunsChangedDocument } from '../runs/list.generated';
import {
  DeliveriesDocument,
  type DeliveriesQuery,
  FiringsDocument,
  type FiringsQuery,
  TriggersChangedDocument,
} from './triggers.generated';

type Firing = FiringsQuery['firings']['nodes'][number];
type Delivery = DeliveriesQuery['deliveries']['nodes'][number];

const OUTCOMES: Record<FiringStatus | Delivery['outcome'] | MessageOutcome, [label: string, tone: Tone]> = {
  queued: ['Queued', 'neutral'],
  started: ['Started', 'neutral'],
  missed: ['Missed', 'attention'],
  skipped: ['Skipped', 'attention'],
  failed: ['Not started', 'bad'],
  accepted: ['Accepted', 'neutral'],
  duplicate: ['A repeat', 'neutral'],
  filtered: ['Filtered out', 'neutral'],
  ignored: ['Ignored', 'neutral'],
  refused: ['Refused', 'bad'],
};

export function Outcome({ of }: { of: keyof typeof OUTCOMES }): ReactNode {
  const [label, tone] = OUTCOMES[of];
  return <Tag tone={tone}>{label}</Tag>;
}

export const RESULT: Column<{
  run: { id: string; status: RunStatus; failureState: FailureState | null } | null;
  reason: string | null;
}> = {
  title: 'Run, or why there is none',
  cell: ({ run, reason }) =>
    run ? (
      <RowLink to="/runs/$id" params={{ id: run.id }}>
        <StatusBadge status={statusOfRun(run)} />
      </RowLink>
    ) : (
      <span style={{ whiteSpace: 'normal', overflowWrap: 'anywhere' }}>{reason}</span>
    ),
};

const FIRING_COLUMNS: Column<Firing>[] = [
  { title: 'Due', width: 216, cell: ({ dueAt }) => <ExactTime at={dueAt} /> },
  {
    title: 'Outcome',
    width: 120,
    cell: ({ status, manual }) => (manual ? <Tag>By hand</Tag> : <Outcome of={status} />),
  },
  RESULT,
];

const DELIVERY_COLUMNS: Column<Delivery>[] = [
  { title: 'Received', width: 216, cell: ({ createdAt }) => <ExactTime at={createdAt} /> },
  { title: 'Outcome', width: 120, cell: ({ outcome }) => <Outcome of={outcome} /> },
  RESULT,
  {
    title: 'Size',
    width: 100,
    align: 'right',

    cell: ({ bytes }) => (bytes === null ? '–' : formatSize(bytes)),
  },
];

export function useFollowing(refresh: () => void): void {
  useLive(TriggersChangedDocument, refresh);
  useLive(RunsChangedDocument, refresh);
}

export function FiringLog({ name }: { name: string }): ReactNode {
  const { after } = useSearch({ strict: false });
  const query = useLoad(FiringsDocument, { name, after });
  useFollowing(query.refresh);
  const empty = (
    <EmptyState icon={History} title="Nothing has come due yet">
      Each time shows here with its run, or with why it had none.
    </EmptyState>
  );
  return (
    <Section title="History">
      <PagedList query={query} select={(data) => data.firings} empty={empty}>
        {(rows) => <DataTable label="Firings" columns={FIRING_COLUMNS} rows={rows} />}
      </PagedList>
    </Section>
  );
}

export function DeliveryLog({ name }: { name: string }): ReactNode {
  const { after } = useSearch({ strict: false });
  const query = useLoad(DeliveriesDocument, { name, after });
  useFollowing(query.refresh);
  const empty = (
    <EmptyState icon={History} title="No deliveries yet">
      Post to its address, and the delivery shows here with its run, or with why it was refused.
    </EmptyState>
  );
  return (
    <Section title="Deliveries">
      <PagedList query={query} select={(data) => data.deliveries} empty={empty}>
        {(rows) => <DataTable label="Deliveries" columns={DELIVERY_COLUMNS} rows={rows} />}
      </PagedList>
    </Section>
  );
}
