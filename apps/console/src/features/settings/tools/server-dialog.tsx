import type { McpServerDefinition } from '@forge/domain';
import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Input,
  SegmentedControl,
  Select,
  type SelectProps,
  Stack,
  Textarea,
  TextInput,
} from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import { useDebouncedValue } from '@mantine/hooks';
import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { FormDialog } from '../../../ui/form-dialog';
import { Note } from '../../../ui/states';
import { writeDefinition } from '../../definitions/write';
import { SecretsDocument } from '../secrets.generated';
import { documentOf, faultsOf, type ServerValues, valuesOf } from './server-form';

const TRANSPORTS = [
  { value: 'url', label: 'Over HTTP' },
  { value: 'command', label: 'As a command' },
];

interface Props {
  server: McpServerDefinition;
  /** Absent for a new one. */
  version?: number;
  /** It closes the dialog. */
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function ServerDialog({ server, version, onSaved, onClose }: Props): ReactNode {
  const form = useForm<ServerValues>({ initialValues: valuesOf(server), validate: faultsOf });
  async function save(values: ServerValues): Promise<void> {
    const document = documentOf(values, server);
    await writeDefinition(document, { baseVersion: version });
    onSaved(document.name);
  }
  return (
    <FormDialog
      title={version ? `Edit ${server.name}` : 'Add an MCP server'}
      submitLabel="Save"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      {!version && (
        <TextInput
          label="Name"
          description="Its tools are called name/tool"
          autoComplete="off"
          data-autofocus
          {...form.getInputProps('name')}
        />
      )}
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
        <>
          <Note tone="attention">
            It runs on the worker with no sandbox. Add only a command that you would run yourself.
          </Note>
          <TextInput
            label="Command"
            description="The program alone"
            placeholder="npx"
            autoComplete="off"
            {...form.getInputProps('command')}
          />
          <Textarea
            label="Arguments"
            description="One to a line, with no quotes"
            autosize
            minRows={2}
            spellCheck={false}
            {...form.getInputProps('args')}
          />
          <TextInput label="Working folder" autoComplete="off" {...form.getInputProps('cwd')} />
          <Pairs form={form} field="env" label="Environment" noun="variable" />
        </>
      )}
      <Checkbox
        label="Allow untrusted use"
        description="Agents and workflows that no admin has reviewed can call its tools too."
        {...form.getInputProps('allowUntrusted', { type: 'checkbox' })}
      />
    </FormDialog>
  );
}

interface PairsProps {
  form: UseFormReturnType<ServerValues>;
  field: 'headers' | 'env';
  label: string;
  noun: string;
}

function Pairs({ form, field, label, noun }: PairsProps): ReactNode {
  return (
    <Stack gap={6} role="group" aria-label={label}>
      <div>
        <Input.Label labelElement="div">{label}</Input.Label>
        <Input.Description>Each value is the text, then the secret if you pick one.</Input.Description>
      </div>
      {form.values[field].map((_, index) => {
        const which = `${noun} ${index + 1}`;
        return (
          <Group key={index} gap={6} wrap="nowrap" align="start">
            <TextInput
              aria-label={`Name of ${which}`}
              placeholder="Name"
              flex={1}
              autoComplete="off"
              {...form.getInputProps(`${field}.${index}.name`)}
            />
            <TextInput
              aria-label={`Text of ${which}`}
              placeholder="Text"
              flex={0.8}
              autoComplete="off"
              {...form.getInputProps(`${field}.${index}.text`)}
            />
            <SecretPicker
              aria-label={`Secret of ${which}`}
              flex={1.3}
              {...form.getInputProps(`${field}.${index}.secret`)}
            />
            <ActionIcon
              variant="subtle"
              color="gray"
              size={36}
              aria-label={`Remove ${which}`}
              onClick={() => form.removeListItem(field, index)}
            >
              <X />
            </ActionIcon>
          </Group>
        );
      })}
      <Group>
        <Button
          variant="default"
          size="xs"
          leftSection={<Plus />}
          onClick={() => form.insertListItem(field, { name: '', text: '', secret: null })}
        >
          Add a {noun}
        </Button>
      </Group>
    </Stack>
  );
}

function SecretPicker(props: SelectProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed === props.value ? '' : typed, 200);
  const names = useLoad(SecretsDocument, { search }).data?.secrets.nodes.map(({ name }) => name) ?? [];
  return (
    <Select
      placeholder="No secret"
      searchable
      clearable
      maxLength={64}
      data={[...new Set(props.value ? [props.value, ...names] : names)]}
      onSearchChange={setTyped}
      nothingFoundMessage="None. Add one under Secrets."
      {...props}
    />
  );
}
