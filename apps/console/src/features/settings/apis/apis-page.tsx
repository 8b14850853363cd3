import { Button, Text } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { Braces, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { type Column, DataTable, RowLink } from '../../../ui/data-table';
import { formatCount } from '../../../ui/format';
import { Page } from '../../../ui/page';
import { EmptyState } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { WhenLoaded } from '../../../ui/when-loaded';
import { useAdding } from '../adding';
import { ApiDialog } from './api-dialog';
import { titleOf } from './api-form';
import { type ApiFactsFragment, ApisDocument } from './apis.generated';

const COLUMNS: Column<ApiFactsFragment & { id: string }>[] = [
  {
    title: 'API',
    cell: ({ name, ...facts }) => (
      <>
        <RowLink to="/settings/apis/$name" params={{ name }}>
          {name}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {titleOf(facts)}
        </Text>
      </>
    ),
  },
  { title: 'Operations', width: 110, cell: ({ operationCount }) => formatCount(operationCount) },
  {
    title: 'Description',
    width: 140,
    cell: ({ problems }) =>
      problems.length > 0 ? (
        <Tag tone="attention">{formatCount(problems.length, 'problem')}</Tag>
      ) : (
        <Tag tone="good">Read whole</Tag>
      ),
  },
];

export function ApisPage(): ReactNode {
  const query = useLoad(ApisDocument, {}, { cache: false });
  const mayWrite = useMayWrite('api');
  const adding = useAdding();
  const navigate = useNavigate();
  return (
    <Page
      title="APIs"
      description="Each operation of an OpenAPI description is a tool for steps and agents."
      width="narrow"
      actions={
        mayWrite && (
          <Button leftSection={<Plus />} onClick={adding.open}>
            Add an API
          </Button>
        )
      }
    >
      <WhenLoaded query={query}>
        {({ apis }) =>
          apis.length > 0 ? (
            <DataTable label="APIs" columns={COLUMNS} rows={apis.map((api) => ({ ...api, id: api.name }))} />
          ) : (
            <EmptyState icon={Braces} title="No APIs yet" manual="guides/oauth-webhook">
              {mayWrite
                ? 'Add one by the address or the file of its OpenAPI or Swagger description.'
                : 'An admin can add one.'}
            </EmptyState>
          )
        }
      </WhenLoaded>
      {mayWrite && adding.name !== undefined && (
        <ApiDialog
          api={{ kind: 'api', name: adding.name, spec: '' }}
          onSaved={(name) =>
            void navigate({ to: '/settings/apis/$name', params: { name }, ignoreBlocker: true })
          }
          onClose={adding.close}
        />
      )}
    </Page>
  );
}
