import { Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { FormDialog } from '../../ui/form-dialog';
import { notifyDone } from '../../ui/notify';
import { asRunnable } from './documents';
import { writeDefinition } from './write';
import { DefinitionToCopyDocument } from './writes.generated';

interface Props {
  definition: { name: string; title: string | null; trusted: boolean };
  onCopied: (name: string) => void;
  onClose: () => void;
}

export function DuplicateDialog({ definition, onCopied, onClose }: Props): ReactNode {
  const { name, title, trusted } = definition;
  const form = useForm({
    initialValues: { name: `${name.slice(0, 59)}-copy`, title: title ? `${title.slice(0, 193)} (copy)` : '' },
  });
  async function copy(values: typeof form.values): Promise<void> {
    // The document and its trust in one read, as the list may be behind.
    const { data } = await client.query({
      query: DefinitionToCopyDocument,
      variables: { name },
      fetchPolicy: 'no-cache',
    });
    if (!data) return;
    const named = { name: values.name.trim(), title: values.title.trim() || undefined };
    await writeDefinition(
      { ...asRunnable(data.definition.document), ...named },
      { untrusted: !data.definition.trusted },
    );
    notifyDone(`Created ${named.title ?? named.name}.`);
    onCopied(named.name);
    onClose();
  }
  return (
    <FormDialog
      title={`Duplicate ${title ?? name}`}
      submitLabel="Duplicate"
      form={form}
      onSubmit={copy}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        description="What other definitions and the command line call it"
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('name')}
      />
      <TextInput
        label="Title"
        description="Optional. What people see."
        autoComplete="off"
        {...form.getInputProps('title')}
      />
      {!trusted && (
        <Text size="sm" c="dimmed">
          The original is untrusted, so the copy is too.
        </Text>
      )}
    </FormDialog>
  );
}
