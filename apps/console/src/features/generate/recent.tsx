import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { Section } from '../../ui/page';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { RecentGenerationsDocument, type RecentGenerationsQuery } from './generate.generated';

type Row = RecentGenerationsQuery['recentGenerations'][number];

function stageOf({ stage }: Row): ReactNode {
  if (stage === 'succeeded') return <Tag tone="good">Drafted</Tag>;
  return stage === 'failed' ? <Tag tone="bad">Failed</Tag> : <Tag>Under way</Tag>;
}

const COLUMNS: Column<Row>[] = [
  {
    title: 'You asked for',
    cell: ({ id, description }) => (
      <RowLink to="/generations/$id" params={{ id }}>
        {description.slice(0, 200) || 'An agent from a conversation'}
      </RowLink>
    ),
  },
  { title: 'Status', width: 110, cell: stageOf },
  { title: 'Started', width: 140, optional: true, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

/** The way back to a draft that was left. */
export function RecentGenerations(): ReactNode {
  const rows = useLoad(RecentGenerationsDocument, {}).data?.recentGenerations ?? [];
  if (rows.length === 0) return null;
  return (
    <Section title="Your recent drafts">
      <DataTable label="Your recent drafts" columns={COLUMNS} rows={rows} />
    </Section>
  );
}
