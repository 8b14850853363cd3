import {
  type Json,
  readAs,
  renameVariable,
  toText,
  usersOfVariable,
  type Variable,
  variableNameFault,
  variableType,
  withValue,
} from '@forge/domain';
import { Checkbox, List, NativeSelect, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { useEditing } from '../context';
import { JsonField, NumberField, OwnProblems, TextField } from '../fields/basic';
import { AddButton, Columns, KeyInput, RemoveButton, Row } from '../fields/rows';
import type { Slot } from '../slot';
import { placeLabel } from '../words';
import { NewVariableDialog } from './new-variable-dialog';

type Type = NonNullable<Variable['type']>;

const TYPES: Record<Type, { label: string; blank: Json }> = {
  string: { label: 'Text', blank: '' },
  number: { label: 'Number', blank: 0 },
  boolean: { label: 'Yes or no', blank: false },
  json: { label: 'List or JSON', blank: [] },
  file: { label: 'File', blank: null },
};

/** What cannot be read as the new type stays as it is, and is marked. */
function retyped(value: Json, from: Type, to: Type): Json {
  if (value === null || to === 'file' || toText(value) === toText(TYPES[from].blank)) return TYPES[to].blank;
  return to === 'string' ? toText(value) : (readAs(to, value) ?? value);
}

export function Variables({ slot }: { slot: Slot<Record<string, Variable> | undefined> }): ReactNode {
  const { edited, update } = useEditing();
  const [isAdding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<string>();
  const names = Object.keys(slot.value ?? {});
  const remove = (name: string): void => slot.at(name).set(undefined);
  return (
    <Stack gap="md">
      {Object.entries(slot.value ?? {}).map(([name, variable], index) => (
        <VariableRow
          key={index}
          slot={slot.at(name).holding(variable)}
          label={name}
          name={
            <KeyInput
              label={`Name of variable ${index + 1}`}
              value={name}
              faultOf={(typed) => variableNameFault(typed, names)}
              onRename={(typed) => update((each) => renameVariable(each, name, typed))}
            />
          }
          onRemove={() => (usersOfVariable(edited, name).length > 0 ? setRemoving(name) : remove(name))}
        />
      ))}
      <AddButton onClick={() => setAdding(true)}>Add variable</AddButton>
      {isAdding && <NewVariableDialog onClose={() => setAdding(false)} />}
      {removing !== undefined && (
        <ConfirmDialog
          title={`Remove the variable ${removing}?`}
          confirmLabel="Remove"
          danger
          onConfirm={() => Promise.resolve(remove(removing))}
          onClose={() => setRemoving(undefined)}
        >
          <Text size="sm">These read it, and you will have to change them before saving:</Text>
          <List size="sm">
            {[...new Set(usersOfVariable(edited, removing).map((path) => placeLabel(edited, path)))].map(
              (place) => (
                <List.Item key={place}>{place}</List.Item>
              ),
            )}
          </List>
        </ConfirmDialog>
      )}
    </Stack>
  );
}

interface RowProps {
  slot: Slot<Variable>;
  label: string;
  name: ReactNode;
  onRemove: () => void;
}

function VariableRow({ slot, label, name, onRemove }: RowProps): ReactNode {
  const variable = slot.value;
  const type = variableType(variable) ?? 'string';
  const isRequired = variable.default === undefined;
  const retype = (next: Type): void =>
    slot.set({
      ...variable,
      type: next,
      ...(!isRequired && { default: retyped(variable.default ?? null, type, next) }),
    });
  // The default may be all that tells its type.
  const typed = type === 'string' ? variable : { ...variable, type };
  const toggleRequired = (): void =>
    slot.set(withValue(typed, ['default'], isRequired ? TYPES[type].blank : undefined));
  return (
    <Row
      name={name}
      actions={
        <>
          <Checkbox
            size="xs"
            mr={4}
            label="Required"
            aria-label={`Required: ${label}`}
            checked={isRequired}
            onChange={toggleRequired}
          />
          <RemoveButton what={`variable ${label}`} onClick={onRemove} />
        </>
      }
      below={
        !isRequired && type !== 'file' && <Default slot={slot.at('default')} label={label} type={type} />
      }
    >
      <Columns>
        <NativeSelect
          aria-label={`Type of ${label}`}
          data={Object.entries(TYPES).map(([value, each]) => ({ value, label: each.label }))}
          value={type}
          onChange={({ target }) => retype(target.value as Type)}
        />
        <TextField
          slot={slot.at('description')}
          aria-label={`Description of ${label}`}
          placeholder="Description"
        />
      </Columns>
      <OwnProblems path={slot.path} />
    </Row>
  );
}

function Default({
  slot,
  label,
  type,
}: {
  slot: Slot<Json | undefined>;
  label: string;
  type: Type;
}): ReactNode {
  const { value } = slot;
  const shared = { label: `Default of ${label}`, size: 'xs', required: true, withAsterisk: false } as const;
  if (type === 'string' && typeof value === 'string')
    return <TextField slot={slot.holding(value)} placeholder="Empty" {...shared} />;
  if (type === 'number' && (typeof value === 'number' || typeof value === 'string'))
    return <NumberField slot={slot.holding(value as number)} allowDecimal {...shared} />;
  if (typeof value === 'boolean' && type === 'boolean')
    return <Checkbox size="xs" label="Yes by default" checked={value} onChange={() => slot.set(!value)} />;
  return <JsonField slot={slot} {...shared} />;
}
