import type { DatabaseDefinition } from '@forge/domain';
import { Button, Text } from '@mantine/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { Database, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { useAdding } from '../adding';
import { DatabaseDialog } from './database-dialog';
import { DatabasesDocument } from './databases.generated';
import { Access } from './facts';

const COLUMNS: Column<{ id: string; database: DatabaseDefinition }>[] = [
  {
    title: 'Database',
    cell: ({ database: { name, description } }) => (
      <>
        <RowLink to="/settings/databases/$name" params={{ name }}>
          {name}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {description}
        </Text>
      </>
    ),
  },
  { title: 'Access', width: 160, cell: ({ database }) => <Access database={database} /> },
  {
    title: 'Open to',
    width: 140,
    optional: true,
    cell: ({ database }) => (database.allowUntrusted ? 'Any run' : 'Trusted runs'),
  },
];

export function DatabasesPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/databases' });
  const query = useLoad(DatabasesDocument, { after });
  const mayWrite = useMayWrite('database');
  const adding = useAdding();
  const navigate = useNavigate();
  const empty = (
    <EmptyState icon={Database} title="No databases yet" manual="reference/databases">
      {mayWrite
        ? 'Add one, and use it in an SQL step or give its tools to an agent.'
        : 'An admin can add one.'}
    </EmptyState>
  );
  return (
    <Page
      title="Databases"
      description="Postgres and MySQL, for SQL steps and as tools for agents."
      width="narrow"
      actions={
        mayWrite && (
          <Button leftSection={<Plus />} onClick={adding.open}>
            Add a database
          </Button>
        )
      }
    >
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => (
          <DataTable
            label="Databases"
            columns={COLUMNS}
            rows={rows.map(({ id, document }) => ({ id, database: document as DatabaseDefinition }))}
          />
        )}
      </PagedList>
      {mayWrite && adding.name !== undefined && (
        <DatabaseDialog
          database={{ kind: 'database', name: adding.name, url: { secret: '' } }}
          onSaved={(name) =>
            void navigate({ to: '/settings/databases/$name', params: { name }, ignoreBlocker: true })
          }
          onClose={adding.close}
        />
      )}
    </Page>
  );
}
