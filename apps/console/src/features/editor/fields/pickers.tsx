import type { DefinitionKind } from '@forge/domain';
import { Autocomplete, MultiSelect, Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useHasRole } from '../../../app/session';
import { takingTyped, usePickerSearch } from '../../../ui/picker-search';
import { type Offer, PeoplePicker } from '../../people/picker';
import { EditorNamesDocument, EditorSecretsDocument } from '../editor.generated';
import { ModelSelect } from '../model-select';
import { type FieldProps, TextField, useProblem } from './basic';

const SEARCHING = { searchable: true, nothingFoundMessage: 'Nothing matches', maxLength: 200 };

interface OfKind {
  kinds: DefinitionKind[];
}

export function useNames(
  kinds: DefinitionKind[],
  chosen: string[],
): { data: string[]; onSearchChange: (text: string) => void } {
  const [search, onSearchChange] = usePickerSearch();
  const { data } = useLoad(EditorNamesDocument, { kinds, search: chosen.includes(search) ? '' : search });
  const names = data?.definitions.nodes.map(({ name }) => name) ?? [];
  return { data: [...new Set([...chosen, ...names])], onSearchChange };
}

/** Picks a definition by its name. */
export function NameField({ slot, kinds, ...props }: FieldProps<string> & OfKind): ReactNode {
  const names = useNames(kinds, slot.value ? [slot.value] : []);
  return (
    <Select
      clearable
      value={slot.value || null}
      onChange={(name) => slot.set(name ?? undefined)}
      error={useProblem(slot.path)}
      onBlur={takingTyped(names.data, slot.value, (name) => slot.set(name))}
      {...names}
      {...SEARCHING}
      {...props}
    />
  );
}

export function NamesField({ slot, kinds, ...props }: FieldProps<string[]> & OfKind): ReactNode {
  return (
    <MultiSelect
      placeholder={`Search ${kinds[0]}s`}
      value={slot.value ?? []}
      onChange={(names) => slot.set(names)}
      error={useProblem(slot.path)}
      {...useNames(kinds, slot.value ?? [])}
      {...SEARCHING}
      {...props}
    />
  );
}

export const AgentField = (props: FieldProps<string>): ReactNode => (
  <NameField kinds={['agent']} {...props} />
);
export const AgentsField = (props: FieldProps<string[]>): ReactNode => (
  <NamesField kinds={['agent']} {...props} />
);

export function ChannelField({ slot, ...props }: FieldProps<string>): ReactNode {
  const [search, onSearchChange] = usePickerSearch();
  const { data } = useLoad(EditorNamesDocument, {
    kinds: ['channel'],
    search: search === slot.value ? '' : search,
  });
  const names = data?.definitions.nodes.map(({ name }) => name) ?? [];
  return (
    <Select
      description="Admins add channels under Connections"
      allowDeselect={false}
      data={[...new Set(slot.value ? [slot.value, ...names] : names)]}
      value={slot.value || null}
      onChange={(name) => slot.set(name ?? '')}
      onBlur={takingTyped(names, slot.value, (name) => slot.set(name))}
      onSearchChange={onSearchChange}
      error={useProblem(slot.path)}
      {...SEARCHING}
      {...props}
    />
  );
}

export function ModelField({ slot, ...props }: FieldProps<string> & { type?: 'embedding' }): ReactNode {
  return (
    <ModelSelect
      value={slot.value}
      onChange={(name) => slot.set(name)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

export function PeopleField({ slot, ...props }: FieldProps<string[]> & { offers: Offer[] }): ReactNode {
  return (
    <PeoplePicker
      value={slot.value}
      onChange={(people) => slot.pruned().set(people)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}

type SecretProps = Pick<FieldProps<string>, 'slot'> & { 'aria-label': string };

/** Only admins may know which secrets there are. */
export function SecretField(props: SecretProps): ReactNode {
  return useHasRole('admin') ? (
    <KnownSecret {...props} />
  ) : (
    <TextField required placeholder="The secret’s name" {...props} />
  );
}

function KnownSecret({ slot, ...props }: SecretProps): ReactNode {
  const [search] = useDebouncedValue(slot.value ?? '', 200);
  const { data } = useLoad(EditorSecretsDocument, { search });
  return (
    <Autocomplete
      placeholder="Choose a secret"
      maxLength={64}
      data={data?.secrets.nodes.map(({ name }) => name)}
      value={slot.value ?? ''}
      onChange={(name) => slot.set(name)}
      error={useProblem(slot.path)}
      {...props}
    />
  );
}
