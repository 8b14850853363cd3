import {
  type ApiDefinition,
  type ApiOverview,
  hasRole,
  type Operation,
  type OperationTool,
  toolOfOperation,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { getDefinition } from '../definitions/find';
import { type Latest, latestOfKinds } from '../definitions/latest';
import { notFound, withoutNul } from '../platform/input';
import { type Page, type PageRequest, pageSizeOf } from '../platform/paging';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { readNumberCursor } from '../runs/trace';
import { readOperationIds, readOperations, readOverview, readText } from './store';

export interface ApiFacts extends Omit<ApiOverview, 'leftOut'> {
  name: string;
  operationCount: number;
}

export type ApiOperation = OperationTool &
  Pick<Operation, 'method' | 'path' | 'summary'> & { api: string; operationId: string };

interface OperationSearch extends PageRequest {
  api?: string | null;
  /** Words that its name, method, path, summary and tags have between them. */
  search?: string | null;
  /** Only those with these whole names. */
  names?: string[] | null;
}

export async function getApi(ctx: Context, name: string): Promise<Latest<'api'>> {
  const { id } = await getDefinition(ctx, { kind: 'api', name });
  const api = (await latestOfKinds(ctx, ['api'])).find((each) => each.id === id);
  if (!api) throw notFound('API');
  return api;
}

async function factsOf({ db, actor }: Context, api: ApiDefinition): Promise<ApiFacts> {
  const overview = await readOverview(db.manager, actor.workspaceId, api);
  if (!overview) throw notFound('description');
  return {
    ...overview,
    name: api.name,
    // Where a connection leads is for admins.
    server: hasRole(actor.role, 'admin') ? (api.url ?? overview.server) : null,
    operationCount: (await readOperationIds(db.manager, actor.workspaceId, api)).length,
  };
}

export async function listApis(ctx: Context): Promise<ApiFacts[]> {
  requireRole(ctx.actor, 'builder');
  const facts: ApiFacts[] = [];
  for (const { document } of await latestOfKinds(ctx, ['api'])) facts.push(await factsOf(ctx, document));
  return facts;
}

/** As it was given, for the latest version. */
export async function getApiDescription(ctx: Context, name: string): Promise<string> {
  requireRole(ctx.actor, 'admin');
  return readText(ctx.db.manager, ctx.actor.workspaceId, (await getApi(ctx, name)).document);
}

/** Each API that the actor can see, with all of its tools. */
export async function listApiTools(ctx: Context): Promise<{ api: ApiDefinition; tools: OperationTool[] }[]> {
  const found = [];
  for (const { document: api } of await latestOfKinds(ctx, ['api'])) {
    const operations = await readOperations(ctx.db.manager, ctx.actor.workspaceId, api);
    found.push({ api, tools: operations.map((operation) => toolOfOperation(api, operation)) });
  }
  return found;
}

/** In the descriptions' order. With a search, those whose names have the most of its words come first, and then the shortest. */
export async function searchOperations(ctx: Context, request: OperationSearch): Promise<Page<ApiOperation>> {
  requireRole(ctx.actor, 'builder');
  const { api: only, search, names, after } = request;
  const found = only ? [await getApi(ctx, only)] : await latestOfKinds(ctx, ['api']);
  const apis = new Map(found.map(({ document }) => [document.name, document]));
  const words = withoutNul(search ?? '')
    .toLowerCase()
    .split(/\s+/)
    .filter(Boolean);
  const [size, skipped] = [pageSizeOf(request), Math.max(readNumberCursor(after), 0)];
  const rows = await runSql<{ api: string; operation: Operation }>(
    ctx.db.manager,
    `SELECT a.name AS api, o.operation FROM unnest($2::text[], $3::text[]) a(name, digest)
     JOIN api_operations o ON (o.workspace_id, o.digest) = ($1, a.digest)
     WHERE ($5::text[] IS NULL OR a.name || '/' || o.id = ANY($5))
       AND NOT EXISTS (SELECT FROM unnest($4::text[]) word WHERE strpos(lower(a.name) || '/' || o.words, word) = 0)
     ORDER BY (SELECT count(*) FROM unnest($4::text[]) word WHERE strpos(lower(a.name || '/' || o.id), word) > 0) DESC,
       CASE WHEN cardinality($4) > 0 THEN length(o.id) END, a.name, o.position
     LIMIT $6 OFFSET $7`,
    [
      ctx.actor.workspaceId,
      [...apis.keys()],
      found.map(({ document }) => document.digest),
      words,
      names?.map(withoutNul),
      size + 1,
      skipped,
    ],
  );
  const nodes = rows.slice(0, size).flatMap(({ api: name, operation }): ApiOperation[] => {
    const api = apis.get(name);
    const { id, method, path, summary } = operation;
    return api
      ? [{ ...toolOfOperation(api, operation), api: name, operationId: id, method, path, summary }]
      : [];
  });
  return { nodes, hasNextPage: rows.length > size, endCursor: String(skipped + nodes.length) };
}
