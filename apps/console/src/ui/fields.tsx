import type { JsonObject } from '@forge/domain';
import { NativeSelect, Textarea, TextInput } from '@mantine/core';
import { useForm, type UseFormReturnType } from '@mantine/form';
import { useDidUpdate } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { type Field, readField, textOf } from './field-values';

type Texts = Record<string, string>;

const YES_OR_NO = [
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

// By position, because the form would read a dot in a name as a path.
const keyOf = (index: number): string => `field${index}`;

export interface FieldsForm {
  form: UseFormReturnType<Texts>;
  inputs: ReactNode;
  read: (texts: Texts) => JsonObject;
}

/** A form for values whose names and types are data. `others` are the first texts of inputs that the caller draws. */
export function useFieldsForm(fields: Field[], others: Texts = {}): FieldsForm {
  const readAll = (texts: Texts): (ReturnType<typeof readField> & { name: string })[] =>
    fields.map((field, index) => ({ name: field.name, ...readField(field, texts[keyOf(index)] ?? '') }));
  const starting = Object.fromEntries(fields.map((field, index) => [keyOf(index), textOf(field)]));
  const form = useForm<Texts>({
    initialValues: { ...others, ...starting },
    validate: (texts) =>
      Object.fromEntries(readAll(texts).map(({ problem }, index) => [keyOf(index), problem])),
  });
  // Texts are kept by place, so those of one set of fields must not stay on for another.
  useDidUpdate(() => form.setValues(starting), [JSON.stringify(fields)]);
  return {
    form,
    inputs: fields.map((field, index) => (
      <FieldInput key={field.name} field={field} form={form} index={index} />
    )),
    read: (texts) =>
      Object.fromEntries(
        readAll(texts).flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])),
      ),
  };
}

function FieldInput({
  field,
  form,
  index,
}: {
  field: Field;
  form: FieldsForm['form'];
  index: number;
}): ReactNode {
  const { name, type, description, required, choices, value } = field;
  const props = { label: name, description, required, ...form.getInputProps(keyOf(index)) };
  if (type === 'boolean' || choices) {
    const options = choices ? [...new Set([textOf(field), ...choices])].filter(Boolean) : YES_OR_NO;
    const blank = required && value !== undefined ? [] : [{ value: '', label: 'Not set' }];
    return <NativeSelect {...props} data={[...blank, ...options]} />;
  }
  if (type === 'number') return <TextInput {...props} autoComplete="off" />;
  if (type === 'string') return <Textarea {...props} autosize maxRows={10} />;
  const styles = { input: { fontFamily: 'var(--mantine-font-family-monospace)' } };
  return <Textarea {...props} placeholder="JSON" autosize minRows={2} maxRows={12} styles={styles} />;
}
