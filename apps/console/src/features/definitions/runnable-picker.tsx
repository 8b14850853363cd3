import type { Runnable } from '@forge/domain';
import { Select, type SelectProps } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { RunnableNamesDocument } from './definitions.generated';

/** Picks an agent or a workflow by its name, searching on the server. */
export function RunnablePicker({ kinds, ...props }: SelectProps & { kinds?: Runnable['kind'][] }): ReactNode {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed === props.value ? '' : typed, 200);
  const { data } = useLoad(RunnableNamesDocument, { search, kinds });
  const names = data?.definitions.nodes.map(({ name }) => name) ?? [];
  return (
    <Select
      searchable
      maxLength={200}
      data={[...new Set(props.value && !search ? [props.value, ...names] : names)]}
      filter={({ options }) => options}
      onSearchChange={setTyped}
      nothingFoundMessage="Nothing matches"
      {...props}
    />
  );
}
