import { nameOfReplayed, verdictOfReplay } from '@forge/domain';
import { useSearch } from '@tanstack/react-router';
import { Rewind } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { ReplayBadge } from './findings';
import { type ReplayFragment, ReplaysChangedDocument, ReplaysDocument } from './replays.generated';
import { StartReplayButton } from './start-button';

const COLUMNS: Column<ReplayFragment>[] = [
  {
    title: 'Ran on',
    width: 240,
    cell: (replay) => (
      <RowLink to="/replays/$id" params={{ id: replay.id }}>
        {nameOfReplayed(replay)}
      </RowLink>
    ),
  },
  { title: 'Result', width: 150, cell: (replay) => <ReplayBadge replay={replay} /> },
  { title: 'Runs', optional: true, cell: ({ status, tally }) => verdictOfReplay(status, tally) },
  { title: 'By', width: 140, optional: true, cell: ({ actor }) => actor.name },
  { title: 'Started', width: 140, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

export function ReplaysPage(): ReactNode {
  const { target, after } = useSearch({ from: '/app/replays' });
  const query = useLoad(ReplaysDocument, { target, after, first: 25 }, { cache: false });
  useLive(ReplaysChangedDocument, query.refresh);
  const empty = (
    <EmptyState icon={Rewind} title="No replays yet" manual="guides/production">
      {target
        ? `Change ${target}, and replay its runs to see what the change would have done to them.`
        : 'Open an agent or a workflow, and choose Replays in its menu.'}
    </EmptyState>
  );
  return (
    <Page
      title={target ? `Replays of ${target}` : 'Replays'}
      description="A replay runs real runs again on another version, with nothing sent, and shows what would differ."
      actions={target && <StartReplayButton name={target} label="Replay runs" />}
    >
      <PagedList query={query} select={(data) => data.replays} empty={empty}>
        {(rows) => <DataTable label="Replays" columns={COLUMNS} rows={rows} />}
      </PagedList>
    </Page>
  );
}
