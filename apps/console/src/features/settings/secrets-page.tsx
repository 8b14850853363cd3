import { Button, Menu, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { LockKeyhole, Pencil, Plus, SearchX, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { remove } from '../../api/remove';
import { ActionMenu } from '../../ui/action-menu';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable } from '../../ui/data-table';
import { SearchBox } from '../../ui/filters';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { useAdding } from './adding';
import { type Secret, SecretDialog } from './secret-dialog';
import { DeleteSecretDocument, SecretsDocument } from './secrets.generated';

export function SecretsPage(): ReactNode {
  const { q, after } = useSearch({ from: '/app/settings/secrets' });
  const query = useLoad(SecretsDocument, { search: q, after });
  const adding = useAdding();
  const [editing, setEditing] = useState<Secret>();
  const [deleting, setDeleting] = useState<Secret>();

  const columns: Column<Secret>[] = [
    {
      title: 'Name',
      cell: ({ name }) => (
        <Text size="sm" ff="monospace" truncate>
          {name}
        </Text>
      ),
    },
    {
      title: 'Sent only to',
      cell: ({ hosts }) => hosts.join(', ') || 'Any MCP server that names it',
    },
    {
      title: 'Used by',
      width: 140,
      cell: ({ allowUntrusted }) =>
        allowUntrusted ? <Tag tone="attention">Untrusted too</Tag> : <Tag>Trusted only</Tag>,
    },
    {
      title: 'Updated',
      width: 240,
      cell: ({ updatedAt, updatedBy }) => (
        <>
          <RelativeTime at={updatedAt} /> by {updatedBy.name}
        </>
      ),
    },
    {
      title: 'Actions',
      untitled: true,
      width: 64,
      cell: (secret) => (
        <ActionMenu of={secret.name}>
          <Menu.Item leftSection={<Pencil />} onClick={() => setEditing(secret)}>
            Edit
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(secret)}>
            Delete
          </Menu.Item>
        </ActionMenu>
      ),
    },
  ];
  const empty = q ? (
    <EmptyState icon={SearchX} title="No secret matches">
      Try another part of its name.
    </EmptyState>
  ) : (
    <EmptyState icon={LockKeyhole} title="No secrets yet" manual="operating/security#secrets">
      Add a token here, then pick it in an MCP server or an HTTP step.
    </EmptyState>
  );
  const actions = (
    <>
      <SearchBox label="Search secrets" />
      <Button leftSection={<Plus />} onClick={adding.open}>
        New secret
      </Button>
    </>
  );
  return (
    <Page
      title="Secrets"
      description="Stored encrypted and used by name. Nobody can read one back."
      actions={actions}
    >
      <PagedList query={query} select={(data) => data.secrets} empty={empty}>
        {(rows) => <DataTable label="Secrets" columns={columns} rows={rows} />}
      </PagedList>
      {adding.name !== undefined && (
        <SecretDialog name={adding.name} onSaved={query.refresh} onClose={adding.close} />
      )}
      {editing && (
        <SecretDialog
          name={editing.name}
          secret={editing}
          onSaved={query.refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.name}?`}
          confirmLabel="Delete"
          danger
          onConfirm={() => remove(DeleteSecretDocument, { name: deleting.name }).then(query.refresh)}
          onClose={() => setDeleting(undefined)}
        >
          <Text size="sm">Its value cannot be recovered.</Text>
        </ConfirmDialog>
      )}
    </Page>
  );
}
