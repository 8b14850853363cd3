import { makerAt, type ModelDefinition, type ProviderDefinition, slugOf } from '@forge/domain';
import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useRef, useState } from 'react';
import { client } from '../../../api/client';
import { FormDialog } from '../../../ui/form-dialog';
import { notifyError } from '../../../ui/notify';
import { Note } from '../../../ui/states';
import { type BaseVersion, useWriteDefinition } from '../../definitions/write';
import classes from '../settings.module.css';
import { BehaviourFields, PriceFields } from './model-details';
import { documentOf, faultsOf, type ModelValues, priceValues, valuesOf } from './model-form';
import { type Listed, ModelIdField } from './model-id-field';
import { SetDefaultModelsDocument } from './models.generated';
import { refreshModels, type Setup, usableProviders } from './setup';
import { providerTitle } from './words';

const TYPES = [
  { value: 'chat', label: 'Chat' },
  { value: 'embedding', label: 'Embedding' },
];

interface Props {
  model: ModelDefinition;
  /** Absent for a new one. */
  base?: BaseVersion;
  setup: Setup;
  onClose: () => void;
}

function hasPriceList({ providerDefinitions }: Setup, provider: string): boolean {
  const defined = providerDefinitions.nodes.find(({ name }) => name === provider)?.document;
  return defined ? makerAt((defined as ProviderDefinition).url) !== undefined : provider !== 'gateway';
}

export function ModelDialog({ model, base, setup, onClose }: Props): ReactNode {
  const { defaultModel, models, providers } = setup.modelSetup;
  const write = useWriteDefinition(base);
  const form = useForm<ModelValues>({
    initialValues: { ...valuesOf(model), makeDefault: !base && !defaultModel },
    validate: faultsOf,
  });
  const { provider, type } = form.values;
  const [showsDetails, setShowsDetails] = useState(Boolean(model.params ?? model.fallback ?? model.limits));
  /** What the last pick filled in, which the next one may replace. What was typed stays. */
  const filled = useRef<Partial<ModelValues>>(valuesOf({ kind: 'model', name: '', provider: '', id: '' }));

  function fillFrom(listed: Listed): void {
    const next = {
      name: slugOf(listed.modelId.split('/').at(-1) ?? '', '-'),
      type: listed.type as ModelValues['type'],
      price: priceValues(listed.price),
      contextWindow: listed.contextWindow ?? '',
    };
    const untouched = (Object.keys(next) as (keyof typeof next)[]).filter(
      (field) => JSON.stringify(form.values[field]) === JSON.stringify(filled.current[field]),
    );
    form.setValues(Object.fromEntries(untouched.map((field) => [field, next[field]])));
    filled.current = next;
  }

  async function save(values: ModelValues): Promise<void> {
    const document = documentOf(values, model);
    try {
      await write(document);
      if (values.makeDefault && values.type === 'chat') {
        const variables = { chat: document.name };
        // The model is saved, so the form has nothing left to keep.
        await client.mutate({ mutation: SetDefaultModelsDocument, variables }).catch(notifyError);
      }
    } finally {
      refreshModels();
    }
    onClose();
  }

  const unset = providers.find(({ name, configured }) => name === provider && !configured);
  const offered = [...new Set([...usableProviders(setup), model.provider])];
  const spares = models.flatMap(({ name, type }) =>
    name && name !== model.name && type === 'chat' ? name : [],
  );
  const detailIsWrong = Object.keys(form.errors).some(
    (field) => !/^(id|name|type|provider|price)/.test(field),
  );
  return (
    <FormDialog
      title={base ? `Edit ${model.name}` : 'Add a model'}
      submitLabel="Save"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <NativeSelect
        label="Provider"
        data={offered.map((value) => ({ value, label: providerTitle(value) }))}
        {...form.getInputProps('provider')}
      />
      {unset && (
        <Note tone="attention">This provider works only once the operator sets {unset.setting}.</Note>
      )}
      <ModelIdField form={form} onPick={fillFrom} />
      <SimpleGrid cols={base ? 1 : 2} spacing="sm">
        {!base && <TextInput label="Name" autoComplete="off" {...form.getInputProps('name')} />}
        <NativeSelect label="Type" data={TYPES} {...form.getInputProps('type')} />
      </SimpleGrid>
      <PriceFields form={form} hasList={hasPriceList(setup, provider)} />
      <details
        className={classes.more}
        open={showsDetails || detailIsWrong}
        onToggle={({ currentTarget }) => setShowsDetails(currentTarget.open)}
      >
        <summary>Limits, parameters and fallbacks</summary>
        <BehaviourFields form={form} spares={spares} />
      </details>
      {!base && type === 'chat' && (
        <Checkbox
          label="Make it the workspace’s default"
          {...form.getInputProps('makeDefault', { type: 'checkbox' })}
        />
      )}
    </FormDialog>
  );
}
