import { ForgeError, LIMITS } from '@forge/domain';
import { Button, Checkbox, Menu, Text, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useSearch } from '@tanstack/react-router';
import { LockKeyhole, Pencil, Plus, SearchX, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { ActionMenu } from '../../ui/action-menu';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { type Column, DataTable } from '../../ui/data-table';
import { FormDialog } from '../../ui/form-dialog';
import { Page } from '../../ui/page';
import { PagedList, SearchBox } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { useAdding } from './adding';
import {
  DeleteSecretDocument,
  SecretsDocument,
  type SecretsQuery,
  SetSecretDocument,
} from './secrets.generated';
import classes from './settings.module.css';

type Secret = SecretsQuery['secrets']['nodes'][number];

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
      optional: true,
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
      optional: true,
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
    <EmptyState icon={LockKeyhole} title="No secrets yet">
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
          onConfirm={() =>
            client
              .mutate({ mutation: DeleteSecretDocument, variables: { name: deleting.name } })
              .then(query.refresh)
          }
          onClose={() => setDeleting(undefined)}
        >
          <Text size="sm">Its value cannot be recovered.</Text>
        </ConfirmDialog>
      )}
    </Page>
  );
}

/** Setting a secret replaces one of the same name, whose value nobody could bring back. */
async function requireFreeName(name: string): Promise<void> {
  const variables = { search: name, first: LIMITS.pageSize };
  const { data } = await client.query({ query: SecretsDocument, variables, fetchPolicy: 'no-cache' });
  if (data?.secrets.nodes.some((secret) => secret.name === name)) {
    throw new ForgeError('CONFLICT', 'A secret has this name. Edit it, or choose another.', {
      field: 'name',
    });
  }
}

interface DialogProps {
  name: string;
  /** Absent for a new one. */
  secret?: Secret;
  onSaved: () => void;
  onClose: () => void;
}

function SecretDialog({ name, secret, onSaved, onClose }: DialogProps): ReactNode {
  const form = useForm({
    initialValues: {
      name,
      value: '',
      hosts: secret?.hosts.join(', ') ?? '',
      allowUntrusted: secret?.allowUntrusted ?? false,
    },
  });
  async function save(values: typeof form.values): Promise<void> {
    const input = {
      name: values.name.trim(),
      // A pasted token often brings its line's end along.
      value: values.value.replace(/\n$/, '') || undefined,
      hosts: values.hosts.split(/[\s,]+/).filter(Boolean),
      allowUntrusted: values.allowUntrusted,
    };
    if (!secret) await requireFreeName(input.name);
    await client.mutate({ mutation: SetSecretDocument, variables: { input } });
    onSaved();
    onClose();
  }
  return (
    <FormDialog
      title={secret ? `Edit ${name}` : 'New secret'}
      submitLabel="Save"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      {!secret && (
        <TextInput
          label="Name"
          placeholder="BILLING_TOKEN"
          maxLength={64}
          autoComplete="off"
          data-autofocus
          {...form.getInputProps('name')}
        />
      )}
      {/* A password input would drop the line breaks of a private key. */}
      <Textarea
        label="Value"
        description={secret && 'Leave it empty to keep the present one.'}
        autosize
        maxRows={4}
        autoComplete="off"
        spellCheck={false}
        data-autofocus
        classNames={{ input: classes.masked }}
        {...form.getInputProps('value')}
      />
      <TextInput
        label="Hosts"
        description="It is sent to no others. An HTTP step can use only a secret that has hosts."
        placeholder="api.example.com, *.example.com"
        autoComplete="off"
        {...form.getInputProps('hosts')}
      />
      <Checkbox
        label="Allow untrusted use"
        description="Agents and workflows that no admin has reviewed can use it too."
        {...form.getInputProps('allowUntrusted', { type: 'checkbox' })}
      />
    </FormDialog>
  );
}
