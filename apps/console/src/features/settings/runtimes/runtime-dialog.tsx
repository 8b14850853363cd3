import { RUNTIME_FIELDS, RUNTIME_TYPES, type RuntimeDefinition, type RuntimeType } from '@forge/domain';
import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { type BaseVersion, useWriteDefinition } from '../../definitions/write';
import { ConnectionDialog } from '../connection-dialog';
import { ProgramFields, SecretPicker } from '../tools/program-fields';
import { documentOf, faultsOf, type ServerValues, valuesOf } from '../tools/server-form';

export const RUNTIME_NAMES: Record<RuntimeType, string> = {
  hermes: 'Hermes',
  codex: 'Codex app server',
  acp: 'ACP agent',
};

const own = (...choices: string[]): { value: string; label: string }[] => [
  { value: '', label: 'Codex’s own' },
  ...choices.map((value) => ({ value, label: value })),
];

const transportOf = (type: RuntimeType): ServerValues['transport'] => (type === 'hermes' ? 'url' : 'command');

interface Props {
  runtime: RuntimeDefinition;
  /** Absent for a new one. */
  base?: BaseVersion;
  onSaved: () => void;
  onClose: () => void;
}

/** Its address or command is that of an MCP server's form, and the rest is its own. */
export function RuntimeDialog({ runtime, base, onSaved, onClose }: Props): ReactNode {
  const asServer = { ...runtime, kind: 'mcpServer' } as const;
  const write = useWriteDefinition(base);
  const form = useForm<ServerValues>({
    initialValues: { ...valuesOf(asServer), transport: transportOf(runtime.type) },
    validate: faultsOf,
  });
  const [edited, storeEdited] = useState(runtime);
  const setEdited = (next: RuntimeDefinition): void => {
    storeEdited(next);
    form.setDirty((dirty) => ({ ...dirty, edited: true }));
  };
  const { type } = edited;
  const text = (field: 'model' | 'approvalTimeout' | 'approvalPolicy' | 'sandbox'): object => ({
    value: edited[field] ?? '',
    onChange: ({ target }: { target: { value: string } }) =>
      setEdited({ ...edited, [field]: target.value || undefined }),
  });

  async function save(values: ServerValues): Promise<void> {
    const others: string[] = Object.values(RUNTIME_FIELDS)
      .flat()
      .filter((field) => !RUNTIME_FIELDS[type].includes(field));
    const fields = Object.entries({
      ...documentOf(values, { ...edited, kind: 'mcpServer' }),
      kind: 'runtime',
    });
    const document = Object.fromEntries(
      fields.filter(([field]) => !others.includes(field)),
    ) as RuntimeDefinition;
    await write(document).finally(onSaved);
    onClose();
  }

  return (
    <ConnectionDialog
      savedAs={base ? runtime.name : undefined}
      newTitle="Add a runtime"
      nameHint="What agents call it"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <NativeSelect
        label="Type"
        data={RUNTIME_TYPES.map((value) => ({ value, label: RUNTIME_NAMES[value] }))}
        value={type}
        onChange={({ target }) => {
          setEdited({ ...edited, type: target.value as RuntimeType });
          form.setFieldValue('transport', transportOf(target.value as RuntimeType));
        }}
      />
      {type === 'hermes' ? (
        <>
          <TextInput
            label="Address"
            placeholder="http://127.0.0.1:8642"
            autoComplete="off"
            {...form.getInputProps('url')}
          />
          <SecretPicker
            label="API key"
            value={edited.apiKey?.secret ?? null}
            onChange={(secret) => setEdited({ ...edited, apiKey: secret ? { secret } : undefined })}
          />
        </>
      ) : (
        <ProgramFields form={form} />
      )}
      <SimpleGrid cols={2} spacing="sm">
        {type !== 'acp' && (
          <TextInput label="Model" placeholder="Its own" autoComplete="off" {...text('model')} />
        )}
        <TextInput
          label="It waits for a permission for"
          placeholder={type === 'hermes' ? "Hermes's default" : 'Ever'}
          autoComplete="off"
          {...text('approvalTimeout')}
        />
        {type === 'codex' && (
          <NativeSelect
            label="Approval policy"
            data={own('untrusted', 'on-request', 'never')}
            {...text('approvalPolicy')}
          />
        )}
        {type === 'codex' && (
          <NativeSelect
            label="Sandbox"
            data={own('read-only', 'workspace-write', 'danger-full-access')}
            {...text('sandbox')}
          />
        )}
      </SimpleGrid>
      <Checkbox
        label="Allow untrusted use"
        description="Agents that no admin has reviewed can run on it too."
        {...form.getInputProps('allowUntrusted', { type: 'checkbox' })}
      />
    </ConnectionDialog>
  );
}
