import type { ProviderDefinition } from '@forge/domain';
import { Code, Menu, Text } from '@mantine/core';
import { Pencil, Trash2 } from 'lucide-react';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { useMayWrite } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { type Column, DataTable } from '../../../ui/data-table';
import { DeleteDialog } from '../../definitions/delete-dialog';
import { ProviderDialog } from './provider-dialog';
import { refreshModels, type Setup } from './setup';
import { API_NAMES, providerTitle } from './words';

type Saved = NonNullable<ComponentProps<typeof ProviderDialog>['saved']>;
type Row = { id: string } & ({ saved: Saved } | { setting: string });

/** The workspace's own providers, then those that the operator has set for every workspace. */
export function Providers({ setup: { providerDefinitions, modelSetup } }: { setup: Setup }): ReactNode {
  const mayWrite = useMayWrite('provider');
  const [editing, setEditing] = useState<Saved>();
  const [deleting, setDeleting] = useState<string>();
  const rows: Row[] = [
    ...providerDefinitions.nodes.map(({ id, name, version, document }) => ({
      id: name,
      saved: { provider: document as ProviderDefinition, base: { id, version } },
    })),
    ...modelSetup.providers.flatMap(({ name, configured, setting }) =>
      configured ? { id: name, setting } : [],
    ),
  ];
  const actionsOf = (row: Row): ReactNode =>
    mayWrite &&
    'saved' in row && (
      <ActionMenu of={row.id}>
        <Menu.Item leftSection={<Pencil />} onClick={() => setEditing(row.saved)}>
          Edit
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(row.id)}>
          Delete
        </Menu.Item>
      </ActionMenu>
    );
  const columns: Column<Row>[] = [
    { title: 'Provider', width: 160, cell: ({ id }) => providerTitle(id) },
    {
      title: 'Reached by',
      cell: (row) =>
        'saved' in row ? (
          [API_NAMES[row.saved.provider.api], row.saved.provider.url].filter(Boolean).join(' · ')
        ) : (
          <>
            The operator’s <Code>{row.setting}</Code>
          </>
        ),
    },
    { title: 'Actions', untitled: true, width: 64, cell: actionsOf },
  ];
  const stopEditing = (): void => setEditing(undefined);
  return (
    <>
      {rows.length > 0 ? (
        <DataTable label="Providers" columns={columns} rows={rows} />
      ) : (
        <Text size="sm" c="dimmed">
          None yet.
        </Text>
      )}
      {editing && <ProviderDialog saved={editing} onSaved={stopEditing} onClose={stopEditing} />}
      {deleting && (
        <DeleteDialog
          definition={{ kind: 'provider', name: deleting }}
          onDeleted={refreshModels}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </>
  );
}
