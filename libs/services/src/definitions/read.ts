import { type DefinitionKind, ForgeError, readableBy } from '@forge/domain';
import { In, type SelectQueryBuilder } from 'typeorm';
import { containing } from '../platform/input';
import { mapPage, type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { DefinitionVersion, StoredDefinition } from './entities';
import { type DefinitionName, getDefinition, labelOf, queryDefinitions } from './find';
import { visibleDefinition } from './visibility';

export interface DefinitionFilter extends PageRequest {
  kinds?: DefinitionKind[] | null;
  /** Only what puts this agent or workflow to use. */
  target?: string | null;
  /** Part of the name, title or description. */
  search?: string | null;
}

export async function listDefinitions(
  ctx: Context,
  filter: DefinitionFilter,
): Promise<Page<StoredDefinition>> {
  const query = queryDefinitions(ctx.db.manager, ctx.actor);
  if (filter.kinds) query.andWhere({ kind: In([...new Set(filter.kinds)]) });
  if (filter.target) query.andWhere({ targetId: (await getDefinition(ctx, { name: filter.target })).id });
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
  const { id } = await getDefinition(ctx, input);
  const page = await paginate(queryVersions(ctx).where({ definitionId: id }), input);
  return mapPage(page, (version) => redacted(ctx.actor, version));
}

export async function getVersion(
  ctx: Context,
  input: DefinitionName & { version: number },
): Promise<DefinitionVersion> {
  const row = await getDefinition(ctx, input);
  const [found] = await findVersions(ctx, [{ definitionId: row.id, version: input.version }]);
  if (found) return found;
  throw new ForgeError('NOT_FOUND', `${labelOf(row)} has versions 1 to ${row.latestVersion}.`);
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

function queryVersions({ db, actor }: Context): SelectQueryBuilder<DefinitionVersion> {
  return db.manager
    .createQueryBuilder(DefinitionVersion, 'v')
    .innerJoin(StoredDefinition, 'd', `d.id = v.definitionId AND ${visibleDefinition('d', actor)}`);
}

function redacted({ role }: Actor, version: DefinitionVersion): DefinitionVersion {
  return { ...version, document: readableBy(role, version.document) };
}
