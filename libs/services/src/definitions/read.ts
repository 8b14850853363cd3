import { type DefinitionKind, readableBy } from '@forge/domain';
import { In, type SelectQueryBuilder } from 'typeorm';
import { containing } from '../platform/input';
import { mapPage, type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { oneRow } from '../platform/sql';
import { DefinitionVersion, StoredDefinition } from './entities';
import {
  type DefinitionName,
  type DraftsOption,
  getDefinition,
  noSuchVersion,
  queryDefinitions,
} from './find';
import { seesDrafts, visibleDefinition } from './visibility';

interface DefinitionFilter extends PageRequest, DraftsOption {
  kinds?: DefinitionKind[] | null;
  /** Only what puts this agent or workflow to use. */
  target?: string | null;
  /** Only what has a draft. */
  hasDraft?: boolean | null;
  /** Part of the name, title or description. */
  search?: string | null;
}

export async function listDefinitions(
  ctx: Context,
  filter: DefinitionFilter,
): Promise<Page<StoredDefinition>> {
  const query = queryDefinitions(ctx.db.manager, ctx.actor, filter);
  if (filter.hasDraft) query.andWhere(seesDrafts(ctx.actor) ? 'd.draftVersion IS NOT NULL' : 'false');
  if (filter.kinds) query.andWhere({ kind: In([...new Set(filter.kinds)]) });
  if (filter.target)
    query.andWhere({ targetId: (await getDefinition(ctx, { name: filter.target, drafts: true })).id });
  if (filter.search) {
    query.andWhere(`concat_ws(' ', d.name, d.title, d.description) ILIKE :search`, {
      search: containing(filter.search),
    });
  }
  return paginate(query, filter);
}

export async function listVersions(
  ctx: Context,
  input: DefinitionName & PageRequest,
): Promise<Page<DefinitionVersion>> {
  const { id } = await getDefinition(ctx, { ...input, drafts: true });
  const page = await paginate(queryVersions(ctx).where({ definitionId: id }), input);
  return mapPage(page, (version) => redacted(ctx.actor, version));
}

export async function getVersion(
  ctx: Context,
  input: DefinitionName & { version: number },
): Promise<DefinitionVersion> {
  const row = await getDefinition(ctx, { ...input, drafts: true });
  const [found] = await findVersions(ctx, [{ definitionId: row.id, version: input.version }]);
  if (found) return found;
  throw noSuchVersion(row);
}

/** Those of the versions that the actor can see, in one query. */
export async function findVersions(
  ctx: Context,
  wanted: Pick<DefinitionVersion, 'definitionId' | 'version'>[],
): Promise<DefinitionVersion[]> {
  const versions = await queryVersions(ctx)
    .where(
      '(v.definitionId, v.version) IN (SELECT * FROM unnest(CAST(:ids AS uuid[]), CAST(:numbers AS int[])))',
      {
        ids: wanted.map(({ definitionId }) => definitionId),
        numbers: wanted.map(({ version }) => version),
      },
    )
    .getMany();
  return versions.map((version) => redacted(ctx.actor, version));
}

/** For a version that the actor has been given: the newest published one before it. */
export async function findPrevious(
  { db }: Context,
  { definitionId, version }: Pick<DefinitionVersion, 'definitionId' | 'version'>,
): Promise<number | null> {
  const sql =
    'SELECT max(version) AS previous FROM definition_versions WHERE definition_id = $1 AND version < $2 AND NOT draft';
  return (await oneRow<{ previous: number | null }>(db.manager, sql, [definitionId, version])).previous;
}

/** An evaluation's earlier version can name a target that is only a draft. Read as text, since JSON operators refuse a NUL. */
const IS_PUBLISHED = `NOT v.draft AND NOT (d.kind = 'evaluation' AND EXISTS (
  SELECT FROM definitions t WHERE t.workspace_id = d.workspace_id AND t.namespace = 'runnable' AND t.latest_version = 0
    AND t.deleted_at IS NULL AND strpos(CAST(v.document AS text), concat('"target":', to_json(t.name))) > 0))`;

function queryVersions({ db, actor }: Context): SelectQueryBuilder<DefinitionVersion> {
  return db.manager
    .createQueryBuilder(DefinitionVersion, 'v')
    .innerJoin(
      StoredDefinition,
      'd',
      `d.id = v.definitionId AND ${visibleDefinition('d', actor)}${seesDrafts(actor) ? '' : ` AND ${IS_PUBLISHED}`}`,
    );
}

function redacted({ role }: Actor, version: DefinitionVersion): DefinitionVersion {
  return { ...version, document: readableBy(role, version.document) };
}
