import {
  type Located,
  type LocatedDraft,
  type Problem,
  problemAt,
  type Runnable,
  triggerFindings,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Change } from '../definitions/plan';
import { readTriggers } from './trigger';

/** Of the triggers' targets, by name, the trusted versions that will not be the latest after these changes. */
export async function keptVersions(
  manager: EntityManager,
  workspaceId: string,
  drafts: LocatedDraft[],
  changes: Change[],
): Promise<Map<string, Runnable>> {
  const renewed = changes.flatMap(({ item, row }) =>
    row?.namespace === 'runnable' && item.trusted ? item.name : [],
  );
  const targets = drafts
    .flatMap(({ definition }) => ('target' in definition && definition.target) || [])
    .filter((name) => !renewed.includes(name));
  if (targets.length === 0) return new Map();
  const kept = await manager.query<{ document: Runnable }[]>(
    `SELECT v.document FROM definitions d JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.trusted_version)
     WHERE d.workspace_id = $1 AND d.namespace = 'runnable' AND d.name = ANY($2) AND d.deleted_at IS NULL`,
    [workspaceId, targets],
  );
  return new Map(kept.map(({ document }) => [document.name, document]));
}

/**
 * Warns of the schedules whose runs a changed agent or workflow could no longer start. It is no error, since a
 * schedule cannot be given a variable before its target has it.
 */
export async function strandedSchedules(
  manager: EntityManager,
  changes: ReadonlyMap<Located, Change>,
): Promise<Problem[]> {
  const targets = new Map<string, Located>();
  const rewritten = new Set<string>();
  for (const [source, { row, item }] of changes) {
    if (!row || item.action !== 'update') continue;
    if (row.namespace === 'runnable') targets.set(row.id, source);
    else rewritten.add(row.id);
  }
  if (targets.size === 0) return [];
  const schedules = await readTriggers<'schedule'>(manager, `d.kind = 'schedule' AND t.target_id = ANY($1)`, [
    [...targets.keys()],
  ]);
  return schedules.flatMap(({ id, name, target, document: { vars = {}, message } }) => {
    const source = targets.get(target.id);
    if (!source || rewritten.has(id)) return [];
    return triggerFindings({ vars, message, complete: true }, source.definition).map((finding) =>
      problemAt(source, {
        severity: 'warning',
        path: [],
        message: `the schedule ${name} needs a change too: ${finding.message}`,
      }),
    );
  });
}
