import type { LocatedUnchecked, Runnable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import type { Change } from './change';

/** Of the triggers' targets, by name, the trusted versions that will not be the latest after these changes. */
export async function keptVersions(
  manager: EntityManager,
  workspaceId: string,
  sources: LocatedUnchecked[],
  changes: Change[],
): Promise<Map<string, Runnable>> {
  const renewed = changes.flatMap(({ item, row }) =>
    row?.namespace === 'runnable' && item.trusted ? item.name : [],
  );
  const targets = sources
    .flatMap(({ definition }) => ('target' in definition && definition.target) || [])
    .filter((name) => !renewed.includes(name));
  if (targets.length === 0) return new Map();
  const kept = await runSql<{ document: Runnable }>(
    manager,
    `SELECT v.document FROM definitions d JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.trusted_version)
     WHERE d.workspace_id = $1 AND d.namespace = 'runnable' AND d.name = ANY($2) AND d.deleted_at IS NULL`,
    [workspaceId, targets],
  );
  return new Map(kept.map(({ document }) => [document.name, document]));
}
