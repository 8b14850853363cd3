import { isTrigger, type TriggerDefinition } from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { StoredDefinition } from '../definitions/entities';
import type { DefinitionHandler, Writing } from '../definitions/handlers';
import type { Posted } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { oneRow, runSql } from '../platform/sql';
import { IS_AT_REST } from '../runs/cleanup';
import { strandedSchedules } from './fit';
import { saveMailbox } from './mailboxes/state';
import { ownershipFor } from './run-as';
import { recordAllSlots } from './schedules/slots';
import { anchorFor, firstDue, newAddress, pause, tellTemporal } from './state';
import { isSchedule, lockTrigger, readTrigger, type Target, type Trigger } from './trigger';

const IMPORTED = 'It was imported, and an import starts nothing by itself.';

/** Call it before the new versions are written, so that slots which are due already go by the old ones. */
async function holdTriggers({ manager, writes }: Writing): Promise<Map<string, Trigger>> {
  const held = new Map<string, Trigger>();
  for (const { row, definition } of writes) {
    const trigger = row && isTrigger(definition) ? await lockTrigger(manager, row.id) : undefined;
    if (!trigger) continue;
    // The sweep sends the notice of any that were missed.
    if (isSchedule(trigger)) await recordAllSlots(manager, trigger);
    held.set(trigger.id, trigger);
  }
  return held;
}

/** Brings the triggers into line with the versions that were just written. A new webhook's item gets its address. */
async function syncTriggers(writing: Writing, held: Map<string, Trigger>): Promise<Posted[]> {
  const { manager, ctx, writes, mode } = writing;
  const posted: Posted[] = [];
  for (const { row, item, definition } of writes) {
    if (!row || !isTrigger(definition)) continue;
    await saveState(manager, ctx, row.id, definition, held.get(row.id));
    if (definition.kind === 'webhook' && !held.has(row.id)) item.url = await newAddress(manager, ctx, row.id);
    if (definition.kind === 'mailbox') await saveMailbox(writing, row.id, definition, held.get(row.id));
    const imported = mode === 'import' ? await readTrigger(manager, row.id) : undefined;
    posted.push(
      ...(await (imported
        ? pause(manager, imported, IMPORTED)
        : tellTemporal(manager, { ...definition, id: row.id }))),
    );
  }
  return posted;
}

async function saveState(
  manager: EntityManager,
  { actor }: Context,
  id: string,
  document: TriggerDefinition,
  before: Trigger | undefined,
): Promise<void> {
  const { workspaceId } = actor;
  const where = { workspaceId, namespace: 'runnable', name: document.target, deletedAt: IsNull() } as const;
  const target = (await manager.findOneByOrFail(StoredDefinition, where)) as Target;
  const { ownerId, ownerRole, behindIds } = await ownershipFor(manager, actor, document, target);

  const now = before?.now ?? (await oneRow<{ now: Date }>(manager, 'SELECT clock_timestamp() AS now')).now;
  const anchor = anchorFor('every' in document ? document.every : undefined, before, now);
  await runSql(
    manager,
    `INSERT INTO triggers (id, target_id, owner_id, owner_role, anchor_at, due_at, behind_ids)
     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (id) DO UPDATE
     SET target_id = $2, owner_id = $3, owner_role = $4, anchor_at = $5, due_at = $6, behind_ids = $7`,
    [
      id,
      target.id,
      ownerId,
      ownerRole,
      anchor,
      before?.pausedAt ? null : firstDue(document, anchor, now),
      behindIds,
    ],
  );
}

/** A schedule's history and its ended runs go with it. One that is under way, is cleaning up or was retried stays. */
async function dropTrigger(manager: EntityManager, row: StoredDefinition): Promise<Posted[]> {
  const trigger = await lockTrigger(manager, row.id);
  if (!trigger) return [];
  await runSql(manager, 'DELETE FROM triggers WHERE id = $1', [row.id]);
  if (isSchedule(trigger)) {
    await runSql(
      manager,
      `WITH roots AS (
         DELETE FROM runs r WHERE trigger_id = $1 AND parent_id IS NULL AND ended_at IS NOT NULL AND ${IS_AT_REST}
           AND NOT EXISTS (SELECT FROM runs WHERE first_try_id = r.id AND retry_of IS NOT NULL)
         RETURNING id)
       DELETE FROM runs WHERE parent_id IS NOT NULL AND root_id IN (SELECT id FROM roots)`,
      [row.id],
    );
  }
  return tellTemporal(manager, trigger);
}

export const triggerDefinitions: DefinitionHandler = {
  check: strandedSchedules,
  guardsLiveUse: true,
  async onWrite(writing) {
    const held = await holdTriggers(writing);
    return () => syncTriggers(writing, held);
  },
  onDelete: dropTrigger,
};
