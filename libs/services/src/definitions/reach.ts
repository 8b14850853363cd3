import { type Definition, referencesOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { Catalogue } from './catalogue';
import type { StoredDefinition } from './entities';
import { liveVersionOf } from './versions';

/** The target and all that a run of it would pin now, whoever may see them. */
export async function reachOf(
  manager: EntityManager,
  catalogue: Catalogue,
  target: StoredDefinition,
): Promise<StoredDefinition[]> {
  const reached = new Set([target]);
  for (let level = [target]; level.length > 0;) {
    const versions = await runSql<{ document: Definition }>(
      manager,
      `SELECT document FROM definition_versions
       WHERE (definition_id, version) IN (SELECT * FROM unnest($1::uuid[], $2::int[]))`,
      [level.map(({ id }) => id), level.map(liveVersionOf)],
    );
    const references = versions.flatMap(({ document }) => referencesOf(document));
    const rows = references.flatMap((name) =>
      ['plugin', 'group'].includes(name.namespace) ? [] : (catalogue.row(name) ?? []),
    );
    level = [...new Set(rows)].filter((row) => !reached.has(row));
    for (const row of level) reached.add(row);
  }
  return [...reached];
}
