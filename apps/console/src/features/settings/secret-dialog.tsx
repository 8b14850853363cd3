import { ForgeError, LIMITS } from '@forge/domain';
import { Checkbox, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useRef } from 'react';
import { client } from '../../api/client';
import { FormDialog } from '../../ui/form-dialog';
import { SecretsDocument, type SecretsQuery, SetSecretDocument } from './secrets.generated';
import classes from './settings.module.css';

export type Secret = SecretsQuery['secrets']['nodes'][number];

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
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function SecretDialog({ name, secret, onSaved, onClose }: DialogProps): ReactNode {
  const form = useForm({
    initialValues: {
      name,
      value: '',
      hosts: secret?.hosts.join(', ') ?? '',
      allowUntrusted: secret?.allowUntrusted ?? false,
    },
  });
  /** The name that this form has sent, which is its own even if the reply was lost. */
  const sent = useRef<string>(undefined);

  async function save(values: typeof form.values): Promise<void> {
    const input = {
      name: values.name.trim(),
      // A pasted token often brings its line's end along.
      value: values.value.replace(/\n$/, '') || undefined,
      // Only what was changed here, so that a new value does not undo another admin's restriction.
      hosts: form.isDirty('hosts') ? values.hosts.split(/[\s,]+/).filter(Boolean) : undefined,
      allowUntrusted: form.isDirty('allowUntrusted') ? values.allowUntrusted : undefined,
    };
    if (!secret && sent.current !== input.name) await requireFreeName(input.name);
    sent.current = input.name;
    await client.mutate({ mutation: SetSecretDocument, variables: { input } });
    onSaved(input.name);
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
