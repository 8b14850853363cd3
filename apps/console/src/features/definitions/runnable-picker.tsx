import type { Runnable } from '@forge/domain';
import { Select, type SelectProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { takingTyped, usePickerSearch } from '../../ui/picker-search';
import { RunnableNamesDocument } from './definitions.generated';

/** Picks an agent or a workflow by its name, searching on the server. */
export function RunnablePicker({ kinds, ...props }: SelectProps & { kinds?: Runnable['kind'][] }): ReactNode {
  const [search, setTyped] = usePickerSearch(props.value);
  const { data } = useLoad(RunnableNamesDocument, { search, kinds });
  const names = data?.definitions.nodes.map(({ name }) => name) ?? [];
  return (
    <Select
      searchable
      maxLength={200}
      data={[...new Set(props.value && !search ? [props.value, ...names] : names)]}
      filter={({ options }) => options}
      onSearchChange={setTyped}
      onBlur={takingTyped(names, props.value, (name) => props.onChange?.(name, { value: name, label: name }))}
      nothingFoundMessage="Nothing matches"
      {...props}
    />
  );
}
