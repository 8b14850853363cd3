import { canManageRole, LIMITS } from '@forge/domain';
import { Button, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { remove } from '../../api/remove';
import { useHasRole, useSession } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable } from '../../ui/data-table';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { useAdding } from './adding';
import { ApiKeysDocument, type ApiKeysQuery, RevokeApiKeyDocument } from './keys.generated';
import { McpLines } from './mcp-lines';
import { NewKeyDialog } from './new-key-dialog';
import { MembersDocument } from './people/people.generated';
import { ROLE_WORDS } from './role-picker';

type Key = ApiKeysQuery['apiKeys']['nodes'][number];

function Lines({ first, second }: { first: string; second: string | false | null }): ReactNode {
  return (
    <>
      <Text size="sm" truncate>
        {first}
      </Text>
      {second && (
        <Text size="xs" c="dimmed" truncate title={second}>
          {second}
        </Text>
      )}
    </>
  );
}

function Expiry({ at }: { at: string | null }): ReactNode {
  const [now] = useState(Date.now);
  if (!at) return 'Never';
  const leftMs = Date.parse(at) - now;
  if (leftMs <= 0) return <Tag tone="bad">Expired</Tag>;
  const time = <RelativeTime at={at} />;
  return leftMs < LIMITS.keyWarningMs ? <Tag tone="attention">{time}</Tag> : time;
}

export function KeysPage(): ReactNode {
  const { user, workspace } = useSession();
  const isAdmin = useHasRole('admin');
  const { after } = useSearch({ from: '/app/settings/keys' });
  const query = useLoad(ApiKeysDocument, { after });
  const members = useLoad(MembersDocument, { first: LIMITS.pageSize }).data?.members.nodes;
  const adding = useAdding();
  const [revoking, setRevoking] = useState<Key>();

  function mayRevoke({ owner, role }: Key): boolean {
    const ownerRole = members?.find((member) => member.user.id === owner.id)?.role ?? role;
    return owner.id === user.id || canManageRole(workspace.role, ownerRole);
  }

  const columns: Column<Key>[] = [
    {
      title: 'Key',
      cell: ({ label, prefix }) => (
        <>
          <Text size="sm" fw={500} truncate>
            {label}
          </Text>
          <Text size="xs" c="dimmed" ff="monospace">
            {prefix}…
          </Text>
        </>
      ),
    },
    {
      title: 'Access',
      width: 130,
      cell: ({ role, only }) => (
        <Lines
          first={ROLE_WORDS[role].label}
          second={only && `Only ${only.join(', ') || 'what has been deleted'}`}
        />
      ),
    },
    {
      title: 'Acts as',
      width: 150,
      cell: ({ owner, createdBy, agent }) => (
        <Lines
          first={agent ? `${agent.name}, for ${owner.name}` : owner.name}
          second={owner.isServiceAccount && `Made by ${createdBy.name}`}
        />
      ),
    },
    {
      title: 'Created',
      width: 120,
      optional: true,
      cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
    },
    { title: 'Expires', width: 120, cell: ({ expiresAt }) => <Expiry at={expiresAt} /> },
    {
      title: 'Last used',
      width: 120,
      cell: ({ lastUsedAt }) => (lastUsedAt ? <RelativeTime at={lastUsedAt} /> : 'Never'),
    },
    {
      title: 'Actions',
      untitled: true,
      width: 110,
      align: 'right',
      cell: (key) =>
        mayRevoke(key) && (
          <Button
            variant="default"
            size="xs"
            aria-label={`Revoke ${key.label}`}
            onClick={() => setRevoking(key)}
          >
            Revoke
          </Button>
        ),
    },
  ];
  const empty = (
    <EmptyState icon={KeyRound} title="No API keys" manual="operating/access#api-keys">
      Make one for each script or machine, so that you can revoke it by itself.
    </EmptyState>
  );
  return (
    <Page
      title="API keys"
      description={`${isAdmin ? 'Everyone’s keys' : 'Your keys'} for the API and the command line. Each acts as its maker or a service account, in this workspace only.`}
      actions={
        <Button leftSection={<Plus />} onClick={adding.open}>
          New key
        </Button>
      }
    >
      <PagedList query={query} select={(data) => data.apiKeys} empty={empty}>
        {(rows) => <DataTable label="API keys" columns={columns} rows={rows} />}
      </PagedList>
      <McpLines />
      {adding.name !== undefined && (
        <NewKeyDialog label={adding.name} onCreated={query.refresh} onClose={adding.close} />
      )}
      {revoking && (
        <ConfirmDialog
          title={`Revoke ${revoking.label}?`}
          confirmLabel="Revoke"
          danger
          onConfirm={() => remove(RevokeApiKeyDocument, { id: revoking.id }).then(query.refresh)}
          onClose={() => setRevoking(undefined)}
        >
          <Text size="sm">Whatever uses this key stops working at once.</Text>
        </ConfirmDialog>
      )}
    </Page>
  );
}
