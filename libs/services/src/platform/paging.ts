import { ForgeError, LIMITS } from '@forge/domain';
import type { ObjectLiteral, SelectQueryBuilder } from 'typeorm';
import { isId } from './input';

export const DEFAULT_PAGE_SIZE = 50;

export interface PageRequest {
  first?: number | null;
  after?: string | null;
}

export interface Page<T> {
  nodes: T[];
  endCursor: string | null;
  hasNextPage: boolean;
}

export function pageSizeOf({ first }: PageRequest): number {
  const size = first ?? DEFAULT_PAGE_SIZE;
  if (Number.isInteger(size) && size >= 1 && size <= LIMITS.pageSize) return size;
  throw new ForgeError('BAD_INPUT', `Ask for 1 to ${LIMITS.pageSize} items a page.`, { field: 'first' });
}

/** One page of the query, newest first by a timestamp column and then by `id`. Joins must not multiply its rows. */
export function paginate<T extends { id: string }>(
  query: SelectQueryBuilder<T>,
  request: PageRequest,
  column: string = 'created_at',
): Promise<Page<T>> {
  return paginateByTime(query, request, `"${query.alias}"."${column}"`, 'DESC');
}

/** Orders the query, and leaves out what is before the cursor. `time` is SQL that is never null. */
export function inPageOrder<T extends ObjectLiteral>(
  query: SelectQueryBuilder<T>,
  { after }: PageRequest,
  time: string,
  direction: 'ASC' | 'DESC',
  id: string,
): SelectQueryBuilder<T> {
  if (after) {
    query.andWhere(
      `(${time}, ${id}) ${direction === 'ASC' ? '>' : '<'} (timestamptz 'epoch' + :pageMicros * interval '1 microsecond', :pageId)`,
      readCursor(after),
    );
  }
  return query.orderBy(time, direction).addOrderBy(id, direction);
}

/** The cursor holds microseconds, as a Date would round them and skip or repeat rows. */
export async function paginateByTime<T extends { id: string }>(
  query: SelectQueryBuilder<T>,
  request: PageRequest,
  time: string,
  direction: 'ASC' | 'DESC',
  id: string = `"${query.alias}"."id"`,
): Promise<Page<T>> {
  const size = pageSizeOf(request);
  const { entities, raw } = await inPageOrder(query, request, time, direction, id)
    .addSelect(`CAST(extract(epoch FROM ${time}) * 1000000 AS bigint)`, 'page_micros')
    .limit(size + 1)
    .getRawAndEntities<{ page_micros: string }>();
  const nodes = entities.slice(0, size);
  const last = nodes.at(-1);
  const position = last && `${raw[nodes.length - 1]?.page_micros}_${last.id}`;
  return {
    nodes,
    endCursor: position ? Buffer.from(position).toString('base64url') : null,
    hasNextPage: entities.length > size,
  };
}

export function mapPage<T, U>(page: Page<T>, convert: (node: T) => U): Page<U> {
  return { ...page, nodes: page.nodes.map(convert) };
}

function readCursor(cursor: string): { pageMicros: string; pageId: string } {
  const [pageMicros = '', pageId = ''] = Buffer.from(cursor, 'base64url').toString().split('_');
  if (/^\d{1,16}$/.test(pageMicros) && isId(pageId)) return { pageMicros, pageId };
  throw new ForgeError('BAD_INPUT', 'That is not a cursor: pass the endCursor of the page before.', {
    field: 'after',
  });
}
