import { LIMITS } from '@forge/domain';
import { isRefusal } from '../failure';
import type { PagingFragment } from './paging.generated';

interface Page<T> {
  nodes: T[];
  pageInfo: PagingFragment;
}

export interface PageArgs {
  first: number;
  after: string | null;
}

export interface Listing<T> {
  items: T[];
  /** The limit left some out. */
  hasMore: boolean;
}

interface PagingOptions {
  /** Default: none. */
  limit?: number;
  pageSize?: number;
  after?: string | null;
}

/** Reads page after page. A page whose values are too large for one reply is asked for again at half the size. */
export async function collect<T>(
  fetchPage: (page: PageArgs) => Promise<Page<T>>,
  { limit = Infinity, pageSize = LIMITS.pageSize, after = null }: PagingOptions = {},
): Promise<Listing<T>> {
  const items: T[] = [];
  let hasMore = true;
  while (hasMore && items.length < limit) {
    const first = Math.min(pageSize, limit - items.length);
    try {
      const { nodes, pageInfo } = await fetchPage({ first, after });
      items.push(...nodes);
      ({ endCursor: after, hasNextPage: hasMore } = pageInfo);
    } catch (error) {
      if (!isRefusal(error, 'TOO_LARGE') || first === 1) throw error;
      pageSize = Math.floor(first / 2);
    }
  }
  return { items, hasMore };
}
