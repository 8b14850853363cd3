import {
  ActionIcon,
  Button,
  Checkbox,
  Fieldset,
  Group,
  Input,
  NativeSelect,
  Stack,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { entriesOf, type Entry, entryOf, type FormField, pathOf, type Problems } from './form-values';

interface Shared {
  path: string;
  problems: Problems;
}

interface GroupProps extends Shared {
  fields: FormField[];
  entries: Entry[];
  onChange: (entries: Entry[], path: string) => void;
}

interface FieldProps extends Shared {
  field: FormField;
  entry: Entry;
  /** With the path of the control that changed. */
  onChange: (entry: Entry, path: string) => void;
}

const INPUT_TYPES = { number: 'text', date: 'date', moment: 'datetime-local' } as const;
const MONOSPACE = { input: { fontFamily: 'var(--mantine-font-family-monospace)' } };

export function FormFields({ fields, entries, path, problems, onChange }: GroupProps): ReactNode {
  return (
    <Stack gap="sm">
      {fields.map((field, index) => (
        <FieldControl
          key={field.name}
          field={field}
          entry={entries[index] ?? ''}
          path={pathOf(path, field.name)}
          problems={problems}
          onChange={(entry, changed) => onChange(entries.with(index, entry), changed)}
        />
      ))}
    </Stack>
  );
}

function FieldControl(props: FieldProps): ReactNode {
  const { field, entry, path, problems, onChange } = props;
  const { label, description, required } = field;
  const words = { label, description, error: problems.get(path) };
  const typed = {
    ...words,
    required,
    value: String(entry),
    onChange: ({ target }: { target: { value: string } }): void => onChange(target.value, path),
  };
  switch (field.type) {
    case 'group':
    case 'list':
      return (
        <Fieldset
          legend={
            <Text span size="sm" fw={600}>
              {label}
            </Text>
          }
          mx={0}
          bg="transparent"
          px="sm"
          pb="sm"
          pt={4}
          miw={0}
        >
          {description && (
            <Text size="xs" c="dimmed" mb={6}>
              {description}
            </Text>
          )}
          {field.type === 'group' ? (
            <FormFields {...props} fields={field.fields} entries={entriesOf(entry)} />
          ) : (
            <ListItems {...props} item={field.item} />
          )}
          {words.error && <Input.Error mt={6}>{words.error}</Input.Error>}
        </Fieldset>
      );
    case 'choices':
      return (
        <Checkbox.Group
          {...words}
          value={entriesOf(entry).map(String)}
          onChange={(ticked) => onChange(ticked, path)}
        >
          <Group gap="xs" my={6}>
            {field.choices.map((choice, index) => (
              <Checkbox key={index} value={String(index)} label={choice.label} mr="xs" />
            ))}
          </Group>
        </Checkbox.Group>
      );
    case 'choice': {
      const options = field.choices.map((choice, index) => ({ value: String(index), label: choice.label }));
      return <NativeSelect {...typed} data={[{ value: '', label: 'Not set' }, ...options]} />;
    }
    case 'boolean':
      return (
        <Checkbox
          {...words}
          checked={entry === true}
          onChange={({ target }) => onChange(target.checked, path)}
        />
      );
    case 'text':
      return <Textarea {...typed} autosize maxRows={10} />;
    case 'json':
      return <Textarea {...typed} placeholder="JSON" autosize minRows={2} maxRows={12} styles={MONOSPACE} />;
    default:
      return <TextInput {...typed} type={INPUT_TYPES[field.type]} autoComplete="off" />;
  }
}

function ListItems({
  field,
  item,
  entry,
  path,
  problems,
  onChange,
}: FieldProps & { item: FormField }): ReactNode {
  const entries = entriesOf(entry);
  return (
    <Stack gap="xs">
      {entries.map((each, index) => {
        const label = `${item.label || field.label} ${index + 1}`;
        return (
          <Group key={index} gap={6} wrap="nowrap" align="start">
            <Stack flex={1} miw={0}>
              <FieldControl
                field={{ ...item, label }}
                entry={each}
                path={pathOf(path, index)}
                problems={problems}
                onChange={(changed, at) => onChange(entries.with(index, changed), at)}
              />
            </Stack>
            <ActionIcon
              variant="subtle"
              color="gray"
              mt={item.type === 'boolean' ? 0 : 28}
              aria-label={`Remove ${label}`}
              onClick={() => onChange(entries.toSpliced(index, 1), path)}
            >
              <X />
            </ActionIcon>
          </Group>
        );
      })}
      <Button
        variant="default"
        size="xs"
        mr="auto"
        leftSection={<Plus />}
        onClick={() => onChange([...entries, entryOf(item)], path)}
      >
        Add to {field.label}
      </Button>
    </Stack>
  );
}
