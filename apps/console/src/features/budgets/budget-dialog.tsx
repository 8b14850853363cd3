import { type BudgetDefinition, isPerson } from '@forge/domain';
import { MultiSelect, NativeSelect, SimpleGrid } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { NumberInput } from '../../ui/number-input';
import { type BaseVersion, useWriteDefinition } from '../definitions/write';
import { useNames } from '../editor/fields/pickers';
import { PeoplePicker } from '../people/picker';
import { ConnectionDialog } from '../settings/connection-dialog';

interface Props {
  budget: Partial<BudgetDefinition> & { name: string };
  /** Absent for a new one. */
  base?: BaseVersion;
  onSaved: () => void;
  onClose: () => void;
}

const PERIODS = [
  { value: 'day', label: 'Day' },
  { value: 'month', label: 'Month' },
];

export function BudgetDialog({ budget, base, onSaved, onClose }: Props): ReactNode {
  const write = useWriteDefinition(base);
  const { name, spendUsd = '', per = 'month', of = [], notify = [] } = budget;
  const told = notify.map(({ to }) => to);
  const form = useForm({
    initialValues: {
      name,
      spendUsd,
      per,
      of,
      people: told.filter(isPerson),
      channels: told.filter((to) => !isPerson(to)),
    },
    validate: { spendUsd: (usd) => (Number(usd) > 0 ? null : 'Give an amount above $0.') },
  });
  const runnables = useNames(['agent', 'workflow'], form.values.of);
  const channels = useNames(['channel'], form.values.channels);

  async function save(values: typeof form.values): Promise<void> {
    const listeners = [...values.people, ...values.channels].map((to) => ({ to }));
    await write({
      ...budget,
      kind: 'budget',
      name: values.name.trim(),
      spendUsd: Number(values.spendUsd),
      per: values.per,
      of: values.of.length > 0 ? values.of : undefined,
      notify: listeners.length > 0 ? listeners : undefined,
    }).finally(onSaved);
    onClose();
  }

  return (
    <ConnectionDialog
      savedAs={base ? name : undefined}
      newTitle="New budget"
      nameHint="A run that it refuses gives this name"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <SimpleGrid cols={2} spacing="sm">
        <NumberInput label="Most to spend" allowDecimal leftSection="$" {...form.getInputProps('spendUsd')} />
        <NativeSelect label="Per" data={PERIODS} {...form.getInputProps('per')} />
      </SimpleGrid>
      <MultiSelect
        label="Agents and workflows that share it"
        description="What has been spent in this period counts already."
        placeholder={form.values.of.length > 0 ? undefined : 'The whole workspace'}
        searchable
        nothingFoundMessage="Nothing matches"
        {...runnables}
        {...form.getInputProps('of')}
      />
      <PeoplePicker
        label="People to warn at 80%"
        description="The admins are always warned."
        placeholder="Search people and groups"
        offers={['viewers', 'groups']}
        {...form.getInputProps('people')}
      />
      <MultiSelect
        label="Channels to warn"
        searchable
        nothingFoundMessage="Nothing matches"
        {...channels}
        {...form.getInputProps('channels')}
      />
    </ConnectionDialog>
  );
}
