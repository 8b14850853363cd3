import { canManageRole } from '@forge/domain';
import { Button, Menu, Text } from '@mantine/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { Bot, KeyRound, Plus, Trash2, UserCog } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useSession } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { type Column, DataTable } from '../../../ui/data-table';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { RelativeTime } from '../../../ui/time';
import { useAdding } from '../adding';
import { ROLE_WORDS } from '../role-picker';
import { AccountDialog } from './account-dialog';
import {
  DeleteServiceAccountDocument,
  ServiceAccountsDocument,
  type ServiceAccountsQuery,
} from './accounts.generated';
import { HandOverDialog } from './hand-over-dialog';

type Account = ServiceAccountsQuery['serviceAccounts']['nodes'][number];

export function AccountsPage(): ReactNode {
  const { workspace } = useSession();
  const { after } = useSearch({ from: '/app/settings/service-accounts' });
  const query = useLoad(ServiceAccountsDocument, { after });
  const navigate = useNavigate();
  const adding = useAdding();
  const [changing, setChanging] = useState<Account>();
  const [deleting, setDeleting] = useState<Account>();
  const newKey = ({ name, role }: Account): void =>
    void navigate({ to: '/settings/keys', search: { add: name, account: name, role } });

  const columns: Column<Account>[] = [
    {
      title: 'Name',
      cell: ({ name }) => (
        <Text size="sm" fw={500} truncate>
          {name}
        </Text>
      ),
    },
    { title: 'Role', width: 110, cell: ({ role }) => ROLE_WORDS[role].label },
    {
      title: 'Created',
      width: 160,
      optional: true,
      cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
    },
    {
      title: 'Actions',
      untitled: true,
      width: 64,
      cell: (account) =>
        canManageRole(workspace.role, account.role) && (
          <ActionMenu of={account.name}>
            <Menu.Item leftSection={<KeyRound />} onClick={() => newKey(account)}>
              New key
            </Menu.Item>
            <Menu.Item leftSection={<UserCog />} onClick={() => setChanging(account)}>
              Change role
            </Menu.Item>
            <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(account)}>
              Delete
            </Menu.Item>
          </ActionMenu>
        ),
    },
  ];
  const empty = (
    <EmptyState icon={Bot} title="No service accounts" manual="operating/service-accounts">
      Make one, and choose it under “Runs as” in a trigger or “Acts as” in a key.
    </EmptyState>
  );
  return (
    <Page
      title="Service accounts"
      description="They own triggers and keys, so that those outlast any person. They never sign in or approve."
      actions={
        <Button leftSection={<Plus />} onClick={adding.open}>
          New service account
        </Button>
      }
    >
      <PagedList query={query} select={(data) => data.serviceAccounts} empty={empty}>
        {(rows) => <DataTable label="Service accounts" columns={columns} rows={rows} />}
      </PagedList>
      {adding.name !== undefined && (
        <AccountDialog name={adding.name} onSaved={query.refresh} onClose={adding.close} />
      )}
      {changing && (
        <AccountDialog account={changing} onSaved={query.refresh} onClose={() => setChanging(undefined)} />
      )}
      {deleting && (
        <HandOverDialog
          userId={deleting.id}
          title={`Delete ${deleting.name}?`}
          confirmLabel="Delete"
          carryOut={(handOver) =>
            client.mutate({
              mutation: DeleteServiceAccountDocument,
              variables: { name: deleting.name, handOver },
            })
          }
          onDone={query.refresh}
          onClose={() => setDeleting(undefined)}
        >
          Its finished runs are kept.
        </HandOverDialog>
      )}
    </Page>
  );
}
