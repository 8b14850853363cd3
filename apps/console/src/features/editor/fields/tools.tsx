import { Anchor, type ComboboxItem, MultiSelect, Select, Stack, Text } from '@mantine/core';
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { notifyError } from '../../../ui/notify';
import { ErrorNote, Note } from '../../../ui/states';
import { DiscoverForEditorDocument, EditorToolsDocument, type EditorToolsQuery } from '../editor.generated';
import { type FieldProps, useProblem } from './basic';

type Source = EditorToolsQuery['toolSources'][number];

export interface Toolbox {
  sources: Source[];
  find: (name: string) => Source['tools'][number] | undefined;
  /** The servers that are still being asked, or that did not answer. */
  notes: ReactNode;
}

/** Every tool, asking each server that has not listed its own yet. */
export function useToolbox(): Toolbox {
  const { data, error, refresh } = useLoad(EditorToolsDocument, {});
  const [asking, setAsking] = useState<string[]>([]);
  const asked = useRef(new Set<string>());
  const discover = useCallback(
    (name: string): void => {
      asked.current.add(name);
      setAsking((names) => [...names, name]);
      void client
        .mutate({ mutation: DiscoverForEditorDocument, variables: { name } })
        .then(refresh, notifyError)
        .finally(() => setAsking((names) => names.filter((each) => each !== name)));
    },
    [refresh],
  );
  useEffect(() => {
    for (const source of data?.toolSources ?? [])
      if (!source.discovered && !source.error && !asked.current.has(source.name)) discover(source.name);
  }, [data, discover]);

  const sources = data?.toolSources ?? [];
  const failed = sources.filter(
    (source) => !source.discovered && source.error && !asking.includes(source.name),
  );
  return {
    sources,
    find: (name) => sources.flatMap(({ tools }) => tools).find((tool) => tool.name === name),
    notes: (
      <>
        <ErrorNote error={error} />
        {asking.length > 0 && (
          <Text size="xs" c="dimmed" role="status">
            Asking for the tools of {asking.join(', ')}…
          </Text>
        )}
        {failed.map(({ name, error: reason }) => (
          <Note key={name} tone="attention" title={`${name} did not list its tools`}>
            {reason}{' '}
            <Anchor
              component="button"
              type="button"
              inherit
              underline="always"
              onClick={() => discover(name)}
            >
              Try again
            </Anchor>
          </Note>
        ))}
      </>
    ),
  };
}

function pickerProps({ sources, find }: Toolbox, chosen: string[], wildcards: boolean): object {
  const names = sources.flatMap(({ name, tools }) => [
    ...(wildcards ? [`${name}/*`] : []),
    ...tools.map((tool) => tool.name),
  ]);
  const describe = (name: string): string | undefined => {
    const tool = find(name);
    if (!tool) return name.endsWith('/*') ? `Every tool of ${name.slice(0, -2)}` : undefined;
    return `${tool.asks ? 'Asks first. ' : ''}${tool.description}`;
  };
  return {
    searchable: true,
    limit: 100,
    placeholder: 'Search tools',
    nothingFoundMessage: 'Nothing matches',
    data: [...new Set([...names, ...chosen])],
    renderOption: ({ option }: { option: ComboboxItem }) => (
      <div>
        {option.value}
        <Text size="xs" c="dimmed" lineClamp={1}>
          {describe(option.value)}
        </Text>
      </div>
    ),
  };
}

export function ToolsField({ slot, ...props }: FieldProps<string[]>): ReactNode {
  const toolbox = useToolbox();
  return (
    <Stack gap={6}>
      <MultiSelect
        hidePickedOptions
        value={slot.value ?? []}
        onChange={(names) => slot.set(names)}
        error={useProblem(slot.path)}
        {...pickerProps(toolbox, slot.value ?? [], true)}
        {...props}
      />
      {toolbox.notes}
    </Stack>
  );
}

interface ToolProps extends FieldProps<string> {
  toolbox: Toolbox;
  onChoose: (name: string) => void;
}

export function ToolField({ slot, toolbox, onChoose, ...props }: ToolProps): ReactNode {
  return (
    <Select
      allowDeselect={false}
      value={slot.value || null}
      onChange={(name) => onChoose(name ?? '')}
      error={useProblem(slot.path)}
      {...pickerProps(toolbox, slot.value ? [slot.value] : [], false)}
      {...props}
    />
  );
}
