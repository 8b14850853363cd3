import { Button, Code, Group, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Bot, Play, SearchX, Workflow } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { Page } from '../../ui/page';
import { PagedList, SearchBox } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { StartDialog } from '../runs/start-dialog';
import { RunnablesDocument, type RunnablesQuery } from './definitions.generated';
import { asRunnable } from './documents';
import { Examples } from './examples';

type Row = RunnablesQuery['definitions']['nodes'][number];

const KINDS = {
  agent: { title: 'Agents', icon: Bot, description: 'A model with instructions and tools of its own.' },
  workflow: {
    title: 'Workflows',
    icon: Workflow,
    description: 'Steps that run in order, wait for people and survive restarts.',
  },
};

export const AgentsPage = (): ReactNode => <ListPage kind="agent" />;
export const WorkflowsPage = (): ReactNode => <ListPage kind="workflow" />;

function ListPage({ kind }: { kind: keyof typeof KINDS }): ReactNode {
  const { title, icon, description } = KINDS[kind];
  const { q, after } = useSearch({ strict: false });
  const query = useLoad(RunnablesDocument, { kind, search: q, after });
  const [starting, setStarting] = useState<string>();
  const mayRun = useHasRole('member');
  const mayBuild = useHasRole('builder');

  const columns: Column<Row>[] = [
    { title: 'Name', cell: (row) => <Name row={row} /> },
    { title: 'Version', width: 90, optional: true, cell: ({ version }) => `v${version}` },
    {
      title: 'Updated',
      width: 150,
      optional: true,
      cell: ({ updatedAt }) => <RelativeTime at={updatedAt} />,
    },
    {
      title: 'Actions',
      untitled: true,
      width: 110,
      align: 'right',
      cell: (row) =>
        mayRun &&
        asRunnable(row.document).role !== 'utility' && (
          <Button
            variant="default"
            size="xs"
            leftSection={<Play />}
            aria-label={`Run ${row.title ?? row.name}`}
            onClick={() => setStarting(row.name)}
          >
            Run
          </Button>
        ),
    },
  ];
  const empty = q ? (
    <EmptyState icon={SearchX} title={`No ${kind} matches`}>
      Try another word from its name or description.
    </EmptyState>
  ) : (
    <EmptyState icon={icon} title={`No ${kind}s yet`}>
      {mayBuild ? (
        <>
          Add an example, or write your own in YAML and load it with <Code>forge&nbsp;apply</Code>.
        </>
      ) : (
        'Those that a builder shares with you will be listed here.'
      )}
    </EmptyState>
  );

  return (
    <Page title={title} description={description} actions={<SearchBox label={`Search ${kind}s`} />}>
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => <DataTable label={title} columns={columns} rows={rows} />}
      </PagedList>
      {mayBuild && query.data && !q && <Examples onAdded={query.refresh} onRun={setStarting} />}
      {starting && <StartDialog name={starting} onClose={() => setStarting(undefined)} />}
    </Page>
  );
}

function Name({ row }: { row: Row }): ReactNode {
  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <RowLink to="/runs" search={{ of: row.name }}>
          {row.title ?? row.name}
        </RowLink>
        {asRunnable(row.document).role === 'utility' && <Tag>Utility</Tag>}
        {row.visibility === 'private' && <Tag>Private</Tag>}
        {!row.trusted && <Tag tone="attention">Untrusted</Tag>}
      </Group>
      <Text size="xs" c="dimmed" truncate>
        {row.description}
      </Text>
    </>
  );
}
