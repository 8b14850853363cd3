import { LIMITS } from '@forge/domain';
import {
  Anchor,
  type ComboboxItem,
  MultiSelect,
  type OptionsFilter,
  Select,
  Stack,
  Text,
} from '@mantine/core';
import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { notifyError } from '../../../ui/notify';
import { usePickerSearch } from '../../../ui/picker-search';
import { ErrorNote, Note } from '../../../ui/states';
import {
  DiscoverForEditorDocument,
  EditorOperationDocument,
  EditorOperationsDocument,
  EditorToolsDocument,
  type EditorToolsQuery,
} from '../editor.generated';
import { type FieldProps, useProblem } from './basic';

type Source = EditorToolsQuery['toolSources'][number];
type Tool = Source['tools'][number];

interface Toolbox {
  sources: Source[];
  /** Their operations are searched on the server, as one API can have thousands. */
  apis: EditorToolsQuery['apis'];
  find: (name: string) => Tool | undefined;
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
    apis: data?.apis ?? [],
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

/** A tool with its arguments, whether a server lists it or an API has it. */
export function useTool({ find }: Toolbox, name: string): Tool | undefined {
  const { data } = useLoad(EditorOperationDocument, { names: [name] });
  return data?.apiOperations.nodes.find((operation) => operation.name === name) ?? find(name);
}

/** `chosen` is one name for a picker of one, and a list for a picker of several, which also offers `source/*`. */
function usePickerProps({ sources, apis, find }: Toolbox, chosen: string | string[]): object {
  const isSeveral = Array.isArray(chosen);
  const [search, setTyped] = usePickerSearch(isSeveral ? undefined : chosen);
  const operations =
    useLoad(EditorOperationsDocument, { search: search.slice(0, 200) }).data?.apiOperations.nodes ?? [];
  const whole = (name: string): string[] => (isSeveral ? [`${name}/*`] : []);
  const names = [
    ...sources.flatMap(({ name, tools }) => [...whole(name), ...tools.map((tool) => tool.name)]),
    ...apis.flatMap(({ name, operationCount }) =>
      operationCount <= LIMITS.apiOperationsAtOnce ? whole(name) : [],
    ),
    ...operations.map(({ name }) => name),
  ];
  const describe = (name: string): string | undefined => {
    const operation = operations.find((each) => each.name === name);
    const tool = operation
      ? {
          ...operation,
          description: [operation.summary, `${operation.method} ${operation.path}`]
            .filter(Boolean)
            .join(' · '),
        }
      : find(name);
    if (!tool) return name.endsWith('/*') ? `Every tool of ${name.slice(0, -2)}` : undefined;
    return `${tool.asks ? 'Asks first. ' : ''}${tool.description}`;
  };
  const filter: OptionsFilter = ({ options, search: typed, limit }) => {
    const words = typed.toLowerCase().split(/\s+/);
    // The server has also looked at an operation's tags.
    const isFound = (name: string): boolean =>
      typed === search && operations.some((each) => each.name === name);
    const fits = (name: string): boolean => {
      const text =
        `${name} ${operations.some((each) => each.name === name) ? describe(name) : ''}`.toLowerCase();
      return words.every((word) => text.includes(word));
    };
    return (options as ComboboxItem[]).filter(({ value }) => isFound(value) || fits(value)).slice(0, limit);
  };
  return {
    searchable: true,
    limit: 100,
    placeholder: 'Search tools',
    nothingFoundMessage: 'Nothing matches',
    data: [...new Set([...names, ...[chosen].flat().filter(Boolean)])],
    filter,
    onSearchChange: setTyped,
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
        {...usePickerProps(toolbox, slot.value ?? [])}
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
      {...usePickerProps(toolbox, slot.value ?? '')}
      {...props}
    />
  );
}
