import type { SelectQueryBuilder } from 'typeorm';
import type { Run } from '../journal/entities';
import { inPageOrder, type Page, type PageRequest, paginateByTime } from '../platform/paging';
import type { Context } from '../platform/platform';
import { type FilterParts, partsOfFilter, queryFiltered, type RunFilter, whereFoundBy } from './filter';
import { queryHeads, type RunHead } from './find';
import { RUN_URGENCY } from './urgency';

/** A word that is in one run of 40 fills a page from this many. */
const NEWEST_RUNS = 2000;

interface Ordered {
  query: SelectQueryBuilder<Run>;
  time: string;
  id: string;
}

/** Goes by the first statement's own order, so that Postgres can stop once the page is full. */
function ledBy(base: SelectQueryBuilder<Run>, [first, ...rest]: string[]): Ordered {
  const query = whereFoundBy(base.clone(), rest);
  if (!first) return { query, time: '"r"."created_at"', id: '"r"."id"' };
  query.innerJoin(`(${first})`, 'hit', 'hit.run_id = r.id');
  return { query, time: '"hit"."created_at"', id: '"hit"."run_id"' };
}

function pageOf({ query, time, id }: Ordered, request: PageRequest): Promise<Page<RunHead>> {
  return paginateByTime(query, request, time, 'DESC', id);
}

/**
 * The index of words gives all its matches at once, which is slow for a common word, and going through the runs is
 * slow for a rare one. Postgres cannot tell which it has, so the newest runs are tried first.
 */
async function searchPage(
  ctx: Context,
  { query, lookups, search }: Required<FilterParts>,
  request: PageRequest,
): Promise<Page<RunHead>> {
  const others = ledBy(query, lookups);
  const newest = await inPageOrder(others.query.select('r.id', 'id'), request, others.time, 'DESC', others.id)
    .limit(NEWEST_RUNS)
    .getRawMany<{ id: string }>();
  const among = queryHeads(ctx)
    .setParameters(query.getParameters())
    .where(`r.id = ANY(:newest) AND ${search.isMatch}`, { newest: newest.map(({ id }) => id) });
  // No index has this order, so Postgres does not go through the older runs after all.
  const page = await paginateByTime(among, request, `"r"."created_at" + interval '0'`, 'DESC');
  if (page.hasNextPage || newest.length < NEWEST_RUNS) return page;
  return pageOf(
    ledBy(query, [`${search.matches} ORDER BY created_at DESC, run_id DESC`, ...lookups]),
    request,
  );
}

export async function listRuns(
  ctx: Context,
  request: RunFilter & PageRequest & { urgentFirst?: boolean | null },
): Promise<Page<RunHead>> {
  if (request.urgentFirst)
    return paginateByTime(await queryFiltered(ctx, request), request, RUN_URGENCY, 'ASC');
  const { query, lookups, search } = await partsOfFilter(ctx, request);
  return search
    ? searchPage(ctx, { query, lookups, search }, request)
    : pageOf(ledBy(query, lookups), request);
}

export async function countRuns(ctx: Context, filter: RunFilter): Promise<number> {
  return (await queryFiltered(ctx, filter)).getCount();
}
