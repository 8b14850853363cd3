import { ForgeError, type Namespace } from '@forge/domain';
import { closest, distance } from 'fastest-levenshtein';
import type { EntityManager, SelectQueryBuilder } from 'typeorm';
import { withoutNul } from '../platform/input';
import type { Actor, Context } from '../platform/platform';
import { StoredDefinition } from './entities';
import { visibleDefinition } from './visibility';

const NOUNS: Record<Namespace, string> = {
  runnable: 'agent or workflow',
  model: 'model',
  mcpServer: 'MCP server',
};

/** The definitions that exist for the actor, as `d`. */
export function queryDefinitions(manager: EntityManager, actor: Actor): SelectQueryBuilder<StoredDefinition> {
  return manager
    .createQueryBuilder(StoredDefinition, 'd')
    .where(visibleDefinition('d', actor))
    .andWhere('d.deletedAt IS NULL');
}

export async function findDefinition(
  ctx: Context,
  namespace: Namespace,
  name: string,
  manager: EntityManager = ctx.db.manager,
): Promise<StoredDefinition> {
  const inNamespace = queryDefinitions(manager, ctx.actor).andWhere({ namespace });
  const wanted = withoutNul(name.slice(0, 100));
  const found = await inNamespace.clone().andWhere({ name: wanted }).getOne();
  if (found) return found;
  const others = await inNamespace.select('d.name', 'name').getRawMany<{ name: string }>();
  const near = closest(
    wanted,
    others.map((other) => other.name),
  );
  const hint =
    near && distance(near.toLowerCase(), wanted.toLowerCase()) <= 3 ? ` Did you mean "${near}"?` : '';
  throw new ForgeError('NOT_FOUND', `There is no ${NOUNS[namespace]} named "${wanted}".${hint}`);
}
