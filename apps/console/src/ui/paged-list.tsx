import { Button, Group } from '@mantine/core';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Loaded } from '../api/query';
import { ErrorNote } from './states';
import { Unloaded } from './when-loaded';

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
  if (!data) return <Unloaded error={error} refresh={refresh} />;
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
    <Group component="nav" aria-label="Pages" data-repeatable justify="end" gap="xs">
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
