import { type ModelDefinition, PROVIDERS } from '@forge/domain';
import { Checkbox, NativeSelect, NumberInput, SimpleGrid, Text, TextInput } from '@mantine/core';
import { isNotEmpty, useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { Note } from '../../../ui/states';
import { writeDefinition } from '../../definitions/write';
import { ConnectionDialog } from '../connection-dialog';
import type { ModelSetupStateQuery } from './setup.generated';
import { PROVIDER_NAMES } from './words';

/** What a `NumberInput` holds: text while it is empty or ends in a zero after the point. */
type Typed = number | string;

const numberOf = (typed: Typed): number | undefined => (typed === '' ? undefined : Number(typed));

const TYPES = [
  { value: 'chat', label: 'Chat' },
  { value: 'embedding', label: 'Embedding' },
];

interface Props {
  model: ModelDefinition;
  /** Absent for a new one. */
  version?: number;
  providers: ModelSetupStateQuery['modelSetup']['providers'];
  onSaved: () => void;
  onClose: () => void;
}

export function ModelDialog({ model, version, providers, onSaved, onClose }: Props): ReactNode {
  const initialValues = {
    name: model.name,
    provider: model.provider,
    id: model.id,
    type: model.type ?? 'chat',
    toolCalling: model.toolCalling ?? true,
    input: (model.price?.input ?? '') as Typed,
    output: (model.price?.output ?? '') as Typed,
    contextWindow: (model.contextWindow ?? '') as Typed,
    maxOutputTokens: (model.maxOutputTokens ?? '') as Typed,
  };
  const bothPrices = (price: Typed, { input, output }: typeof initialValues): string | null =>
    price === '' && (input !== '' || output !== '') ? 'Give both prices, or neither.' : null;
  const form = useForm({
    initialValues,
    validate: {
      name: isNotEmpty('Enter a name.'),
      id: isNotEmpty('Enter its id.'),
      input: bothPrices,
      output: bothPrices,
    },
  });

  async function save(values: typeof initialValues): Promise<void> {
    const document: ModelDefinition = {
      ...model,
      name: values.name.trim(),
      provider: values.provider,
      id: values.id.trim(),
      type: values.type === 'chat' ? undefined : values.type,
      toolCalling: values.toolCalling ? undefined : false,
      price: values.input === '' ? undefined : { input: Number(values.input), output: Number(values.output) },
      contextWindow: numberOf(values.contextWindow),
      maxOutputTokens: numberOf(values.maxOutputTokens),
    };
    await writeDefinition(document, { baseVersion: version }).finally(onSaved);
    onClose();
  }

  const provider = providers.find(({ name }) => name === form.values.provider);
  const price = {
    allowNegative: false,
    hideControls: true,
    leftSection: '$',
    allowedDecimalSeparators: ['.', ','],
  };
  const tokens = { allowNegative: false, allowDecimal: false, hideControls: true, thousandSeparator: ',' };
  return (
    <ConnectionDialog
      savedAs={version ? model.name : undefined}
      newTitle="Add a model"
      nameHint="What agents and workflows call it"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing="sm">
        <NativeSelect
          label="Provider"
          data={PROVIDERS.map((value) => ({ value, label: PROVIDER_NAMES[value] }))}
          {...form.getInputProps('provider')}
        />
        <NativeSelect label="Type" data={TYPES} {...form.getInputProps('type')} />
      </SimpleGrid>
      {provider && !provider.configured && (
        <Note tone="attention">This provider works only once the operator sets {provider.setting}.</Note>
      )}
      <TextInput
        label="Model id"
        description="What the provider calls it"
        autoComplete="off"
        data-autofocus
        {...form.getInputProps('id')}
      />
      <SimpleGrid cols={2} spacing="sm">
        <NumberInput label="Input price" {...price} {...form.getInputProps('input')} />
        <NumberInput label="Output price" {...price} {...form.getInputProps('output')} />
        <NumberInput label="Context window" {...tokens} {...form.getInputProps('contextWindow')} />
        <NumberInput label="Most output tokens" {...tokens} {...form.getInputProps('maxOutputTokens')} />
      </SimpleGrid>
      <Text size="xs" c="dimmed">
        Prices are in US dollars per million tokens.{' '}
        {form.values.provider === 'gateway'
          ? 'Without them, costs show as unknown and a spend cap is refused.'
          : 'Leave them empty to use the list that ships with Forge.'}
      </Text>
      <Checkbox label="It can call tools" {...form.getInputProps('toolCalling', { type: 'checkbox' })} />
    </ConnectionDialog>
  );
}
