import { canManageRole, hasRole, isRole, LIMITS, lowerRole, type Role } from '@forge/domain';
import { Button, Code, Text, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import { useSearch } from '@tanstack/react-router';
import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { remove } from '../../api/remove';
import { useHasRole, useSession } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable } from '../../ui/data-table';
import { FormDialog } from '../../ui/form-dialog';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { RunnablePicker } from '../definitions/runnable-picker';
import { useAdding } from './adding';
import {
  ApiKeysDocument,
  type ApiKeysQuery,
  CreateApiKeyDocument,
  RevokeApiKeyDocument,
} from './keys.generated';
import { McpLines } from './mcp-lines';
import { MembersDocument } from './people/people.generated';
import { ROLE_WORDS, RolePicker } from './role-picker';
import { ShownOnce } from './shown-once';

type Key = ApiKeysQuery['apiKeys']['nodes'][number];

export function KeysPage(): ReactNode {
  const { user, workspace } = useSession();
  const isAdmin = useHasRole('admin');
  const { after } = useSearch({ from: '/app/settings/keys' });
  const query = useLoad(ApiKeysDocument, { after });
  const members = useLoad(MembersDocument, { first: LIMITS.pageSize }).data?.members.nodes;
  const adding = useAdding();
  const [revoking, setRevoking] = useState<Key>();

  function mayRevoke({ createdBy, role }: Key): boolean {
    const makerRole = members?.find((member) => member.user.id === createdBy.id)?.role ?? role;
    return createdBy.id === user.id || canManageRole(workspace.role, makerRole);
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
    { title: 'Role', width: 96, cell: ({ role }) => ROLE_WORDS[role].label },
    {
      title: 'Acts as',
      width: 160,
      cell: ({ createdBy, agent }) => (agent ? `${agent.name}, for ${createdBy.name}` : createdBy.name),
    },
    {
      title: 'Created',
      width: 140,
      cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
    },
    {
      title: 'Last used',
      width: 140,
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
    <EmptyState icon={KeyRound} title="No API keys">
      Make one for each script or machine, so that you can revoke it by itself.
    </EmptyState>
  );
  return (
    <Page
      title="API keys"
      description={`${isAdmin ? 'Everyone’s keys' : 'Your keys'} for the API and the command line. Each acts as its maker, in this workspace only.`}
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

interface NewKeyProps {
  label: string;
  onCreated: () => void;
  onClose: () => void;
}

/** `?add=LABEL&role=ROLE` opens it filled in, at no more than the reader's own role. */
function NewKeyDialog({ label, onCreated, onClose }: NewKeyProps): ReactNode {
  const { role = '' } = useSearch({ from: '/app/settings/keys' });
  const { workspace } = useSession();
  const [key, setKey] = useState<string>();
  const form = useForm<{ label: string; role: Role; agent: string | null }>({
    initialValues: { label, agent: null, role: lowerRole(isRole(role) ? role : 'member', workspace.role) },
    validate: { label: isNotEmpty('Say what it is for.') },
  });
  async function create(input: typeof form.values): Promise<void> {
    const { data } = await client.mutate({ mutation: CreateApiKeyDocument, variables: { input } });
    setKey(data?.createApiKey.key);
    onCreated();
  }
  if (key) {
    return (
      <ShownOnce title="Your new key" label="API key" value={key} onClose={onClose}>
        Send it as <Code>Authorization: Bearer</Code>, or set it as <Code>FORGE_API_KEY</Code> for the command
        line.
      </ShownOnce>
    );
  }
  return (
    <FormDialog title="New API key" submitLabel="Create key" form={form} onSubmit={create} onClose={onClose}>
      <TextInput
        label="Label"
        placeholder="Deploy script"
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('label')}
      />
      <RolePicker offer={(role) => hasRole(workspace.role, role)} {...form.getInputProps('role')} />
      {hasRole(workspace.role, 'builder') && (
        <RunnablePicker
          kinds={['agent']}
          label="Tied to the agent"
          description="Optional. Its actions then carry that agent’s name, and it decides no approvals."
          clearable
          {...form.getInputProps('agent')}
        />
      )}
    </FormDialog>
  );
}
