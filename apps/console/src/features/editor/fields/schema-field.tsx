import { freshName, type Json, type JsonObject, objectOf, readAs, withValue } from '@forge/domain';
import { Checkbox, Group, NativeSelect, Stack, TagsInput } from '@mantine/core';
import { Braces, ListTree } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Slot } from '../slot';
import { JsonField, NumberField, OwnProblems, TextField, useUnfinishedText } from './basic';
import {
  AddButton,
  Columns,
  keyFault,
  KeyInput,
  RemoveButton,
  Row,
  ToolButton,
  useFollowField,
  withKeyRenamed,
} from './rows';

const EMPTY_SCHEMA = { type: 'object', properties: {} };

const TYPES: [label: string, schema: JsonObject][] = [
  ['Text', { type: 'string' }],
  ['Number', { type: 'number' }],
  ['Whole number', { type: 'integer' }],
  ['Yes or no', { type: 'boolean' }],
  ['One of a list', { type: 'string', enum: ['yes', 'no'] }],
  ['List of texts', { type: 'array', items: { type: 'string' } }],
  ['List of groups', { type: 'array', items: EMPTY_SCHEMA }],
  ['Group of fields', EMPTY_SCHEMA],
];
const OTHER = 'Other (see the JSON)';

function typeOf(schema: JsonObject): string {
  const signature = (each: JsonObject): string =>
    JSON.stringify([each.type, 'enum' in each, objectOf(each.items).type]);
  return TYPES.find(([, model]) => signature(model) === signature(schema))?.[0] ?? OTHER;
}

/** A default stays through a change of type, if it can be read as the new one. */
function defaultAs({ type, enum: choices }: JsonObject, value: Json | undefined): Json | undefined {
  const plain = type === 'integer' ? 'number' : type;
  if (value === undefined || choices || (plain !== 'string' && plain !== 'number' && plain !== 'boolean'))
    return undefined;
  const read = readAs(plain, value);
  return type === 'integer' && !Number.isInteger(read) ? undefined : read;
}

const textsIn = (value: Json | undefined): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];

interface Props {
  slot: Slot<JsonObject>;
  /** For a form that a person fills in. */
  withDefaults?: boolean;
}

/** Builds a JSON Schema field by field. Keywords that it does not show are kept. */
export function SchemaField(props: Props): ReactNode {
  const { slot } = props;
  const isGroup = (slot.value.type ?? 'object') === 'object';
  const isUnfinished = useUnfinishedText(slot.path) !== undefined;
  const [wantsJson, setWantsJson] = useState(!isGroup || isUnfinished);
  const toggle = isGroup && !isUnfinished && (
    <ToolButton icon={wantsJson ? ListTree : Braces} w="fit-content" onClick={() => setWantsJson(!wantsJson)}>
      {wantsJson ? 'Edit as fields' : 'Edit as JSON'}
    </ToolButton>
  );
  if (wantsJson || !isGroup) {
    return (
      <Stack gap="xs">
        <JsonField slot={slot} label="The schema" objectOnly />
        {toggle}
      </Stack>
    );
  }
  return (
    <Stack gap="xs">
      <Properties {...props}>{toggle}</Properties>
      <OwnProblems path={slot.path} />
    </Stack>
  );
}

function Properties({ slot, withDefaults, children }: Props & { children?: ReactNode }): ReactNode {
  const [added, setAdded] = useState<string>();
  const follow = useFollowField([...slot.path, 'properties']);
  const properties = objectOf(slot.value.properties);
  const required = textsIn(slot.value.required);
  const write = (fields: JsonObject, needed: string[]): void =>
    slot.set(
      withValue({ ...slot.value, properties: fields }, ['required'], needed.length > 0 ? needed : undefined),
    );
  const add = (): void => {
    const key = freshName('field', Object.keys(properties));
    setAdded(key);
    write({ ...properties, [key]: { type: 'string' } }, [...required, key]);
  };
  return (
    <Stack gap="sm">
      {Object.entries(properties).map(([key, property], index) => {
        const others = required.filter((each) => each !== key);
        return (
          <Property
            key={index}
            label={key}
            slot={slot.at('properties').holding(properties).at(key).holding(objectOf(property))}
            withDefaults={withDefaults}
            name={
              <KeyInput
                label={`Name of field ${index + 1}`}
                value={key}
                fresh={key === added}
                faultOf={(name) => keyFault(name, properties)}
                onRename={(name) => {
                  write(
                    withKeyRenamed(properties, key, name),
                    required.map((each) => (each === key ? name : each)),
                  );
                  follow(key, name);
                }}
              />
            }
          >
            <Checkbox
              size="xs"
              mr={4}
              label="Required"
              aria-label={`Required: ${key}`}
              checked={required.includes(key)}
              onChange={({ target }) => write(properties, target.checked ? [...others, key] : others)}
            />
            <RemoveButton
              what={`field ${key}`}
              onClick={() => write(withValue(properties, [key], undefined), others)}
            />
          </Property>
        );
      })}
      <Group justify="space-between">
        <AddButton onClick={add}>Add field</AddButton>
        {children}
      </Group>
    </Stack>
  );
}

function Property(props: Props & { label: string; name: ReactNode; children: ReactNode }): ReactNode {
  const { slot, label, name, withDefaults, children } = props;
  const schema = slot.value;
  const type = typeOf(schema);
  const retype = (chosen: string): void => {
    const kept = Object.entries(schema).filter(([key]) => key === 'title' || key === 'description');
    const model = TYPES.find(([each]) => each === chosen)?.[1] ?? {};
    slot.set(
      withValue({ ...model, ...Object.fromEntries(kept) }, ['default'], defaultAs(model, schema.default)),
    );
  };
  const details = [
    type === 'One of a list' && (
      <TagsInput
        key="choices"
        aria-label={`Choices of ${label}`}
        placeholder="Type a choice, then Enter"
        value={textsIn(schema.enum)}
        onChange={(choices) => slot.at('enum').set(choices)}
      />
    ),
    withDefaults && ['string', 'number', 'integer', 'boolean'].includes(schema.type as string) && (
      <Default key="default" slot={slot.at('default')} label={label} type={schema.type} />
    ),
    type === 'Group of fields' && <Properties key="group" slot={slot} />,
    type === 'List of groups' && (
      <Properties key="items" slot={slot.at('items').holding(objectOf(schema.items))} />
    ),
  ].filter(Boolean);
  return (
    <Row name={name} actions={children} below={details.length > 0 && <Stack gap={6}>{details}</Stack>}>
      <Columns>
        <NativeSelect
          aria-label={`Type of ${label}`}
          data={[...TYPES.map(([each]) => each), ...(type === OTHER ? [OTHER] : [])]}
          value={type}
          onChange={({ target }) => retype(target.value)}
        />
        <TextField
          aria-label={`Description of ${label}`}
          placeholder="Description"
          slot={slot
            .at('description')
            .holding(typeof schema.description === 'string' ? schema.description : undefined)}
        />
      </Columns>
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
  type: Json | undefined;
}): ReactNode {
  const { value } = slot;
  const shared = {
    'aria-label': `Default of ${label}`,
    placeholder: 'No default',
    size: 'xs',
    maw: 240,
  } as const;
  if (type === 'string')
    return <TextField slot={slot.holding(typeof value === 'string' ? value : undefined)} {...shared} />;
  if (type === 'boolean') {
    return (
      <Checkbox
        size="xs"
        label="Yes by default"
        checked={value === true}
        onChange={({ target }) => slot.set(target.checked)}
      />
    );
  }
  return (
    <NumberField
      slot={slot.holding(value as number | undefined)}
      allowDecimal={type === 'number'}
      {...shared}
    />
  );
}
