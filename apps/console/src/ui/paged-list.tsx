import { Button, Group, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { ChevronLeft, ChevronRight, Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Loaded } from '../api/query';
import { ErrorNote, ErrorState, Loading } from './states';

declare module '@tanstack/react-router' {
  interface HistoryState {
    /** The cursors of the pages before this one, as the API pages only forwards. */
    cursors?: string[];
  }
}

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface Props<Data, Node> {
  query: Loaded<Data>;
  select: (data: Data) => Connection<Node>;
  empty: ReactNode;
  children: (nodes: Node[]) => ReactNode;
}

/** One page of a connection, with its loading, empty and error states. The cursor is `after` in the URL. */
export function PagedList<Data, Node>({ query, select, empty, children }: Props<Data, Node>): ReactNode {
  const { data, error, refresh } = query;
  if (!data) return error ? <ErrorState error={error} onRetry={() => void refresh()} /> : <Loading />;
  const { nodes, pageInfo } = select(data);
  return (
    <>
      <ErrorNote error={error} />
      {nodes.length > 0 ? children(nodes) : empty}
      <Pager next={pageInfo.hasNextPage ? pageInfo.endCursor : null} />
    </>
  );
}

function Pager({ next }: { next: string | null }): ReactNode {
  const navigate = useNavigate();
  const { search, state } = useLocation();
  const { after } = search;
  if (!after && !next) return null;
  const trail = state.cursors ?? [];
  const go = (cursor: string | undefined, cursors: string[]): void =>
    void navigate({ to: '.', search: { ...search, after: cursor }, state: { cursors } });
  return (
    <Group component="nav" aria-label="Pages" justify="end" gap="xs">
      <Button
        variant="default"
        size="xs"
        leftSection={<ChevronLeft />}
        disabled={!after}
        onClick={() => go(trail.at(-1), trail.slice(0, -1))}
      >
        Previous
      </Button>
      <Button
        variant="default"
        size="xs"
        rightSection={<ChevronRight />}
        disabled={!next}
        onClick={() => go(next ?? undefined, after ? [...trail, after] : [])}
      >
        Next
      </Button>
    </Group>
  );
}

/** Changes filters in the URL, and goes back to the first page. */
export function useSetFilters(): (filters: Record<string, string | undefined>, replace?: boolean) => void {
  const navigate = useNavigate();
  return (filters, replace) =>
    void navigate({ to: '.', search: (search) => ({ ...search, ...filters, after: undefined }), replace });
}

/** Keeps what is typed as `q` in the URL. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const inUrl = useLocation({ select: ({ search }) => search.q ?? '' });
  const [text, setText] = useState(inUrl);
  const sent = useRef(inUrl);
  const setFilters = useSetFilters();
  const send = useDebouncedCallback((q: string) => {
    sent.current = q;
    setFilters({ q }, true);
  }, 200);
  useEffect(() => {
    // Back, or a link, changed it.
    if (inUrl !== sent.current) setText((sent.current = inUrl));
  }, [inUrl]);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<Search />}
      maxLength={200}
      w={{ base: '100%', xs: 280 }}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        send(target.value.trim());
      }}
    />
  );
}

/** A query's data, with its loading and error states. */
export function WhenLoaded<Data>(props: {
  query: Loaded<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, refresh } = props.query;
  if (!data) return error ? <ErrorState error={error} onRetry={refresh} /> : <Loading />;
  return props.children(data);
}
