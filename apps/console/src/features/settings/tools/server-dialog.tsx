import type { McpServerDefinition } from '@forge/domain';
import { Checkbox, SegmentedControl, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { type BaseVersion, useWriteDefinition } from '../../definitions/write';
import { ConnectionDialog } from '../connection-dialog';
import { Pairs, ProgramFields } from './program-fields';
import { documentOf, faultsOf, type ServerValues, valuesOf } from './server-form';

const TRANSPORTS = [
  { value: 'url', label: 'Over HTTP' },
  { value: 'command', label: 'As a command' },
];

interface Props {
  server: McpServerDefinition;
  /** Absent for a new one. */
  base?: BaseVersion;
  /** It closes the dialog. */
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function ServerDialog({ server, base, onSaved, onClose }: Props): ReactNode {
  const write = useWriteDefinition(base);
  const form = useForm<ServerValues>({ initialValues: valuesOf(server), validate: faultsOf });
  async function save(values: ServerValues): Promise<void> {
    const document = documentOf(values, server);
    await write(document);
    onSaved(document.name);
  }
  return (
    <ConnectionDialog
      savedAs={base ? server.name : undefined}
      newTitle="Add an MCP server"
      nameHint="Its tools are called name/tool"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <TextInput
        label="Description"
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('description')}
      />
      <SegmentedControl
        aria-label="Connection"
        data={TRANSPORTS}
        {...form.getInputProps('transport', { withError: false })}
      />
      {form.values.transport === 'url' ? (
        <>
          <TextInput
            label="Address"
            placeholder="https://billing.example/mcp"
            autoComplete="off"
            {...form.getInputProps('url')}
          />
          <Pairs form={form} field="headers" label="Headers" noun="header" />
        </>
      ) : (
        <ProgramFields form={form} />
      )}
      <Checkbox
        label="Allow untrusted use"
        description="Agents and workflows that no admin has reviewed can call its tools too."
        {...form.getInputProps('allowUntrusted', { type: 'checkbox' })}
      />
    </ConnectionDialog>
  );
}
