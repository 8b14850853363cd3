import { nextSlots, type TriggerDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { hashToken, newToken } from '../access/tokens';
import { recordAudit } from '../audit/record';
import { subjectOf } from '../definitions/find';
import { post, type Posted } from '../platform/outbox';
import type { Actor, Context } from '../platform/platform';
import { asJson, runSql } from '../platform/sql';
import { beginWatching, requireMayRead } from './mailboxes/state';
import { ownershipFor } from './run-as';
import { recordAllSlots } from './schedules/slots';
import { isSchedule, type Trigger } from './trigger';

// The changes that a trigger's state goes through. Each is made under its lock, and returns what Temporal must hear.

export function tellTemporal(
  manager: EntityManager,
  { id, kind }: Pick<Trigger, 'id' | 'kind'>,
): Promise<Posted[]> {
  const messages = { schedule: ['schedule'], webhook: [], mailbox: ['poll', 'schedule'] } as const;
  return Promise.all(messages[kind].map((message) => post(manager, { kind: message, runId: id })));
}

export async function takeOver(manager: EntityManager, actor: Actor, trigger: Trigger): Promise<void> {
  if (trigger.document.kind === 'mailbox') await requireMayRead(manager, actor, trigger.document);
  const { ownerId, ownerRole, behindIds } = await ownershipFor(
    manager,
    actor,
    trigger.document,
    trigger.target,
  );
  const sql = 'UPDATE triggers SET owner_id = $2, owner_role = $3, behind_ids = $4 WHERE id = $1';
  await runSql(manager, sql, [trigger.id, ownerId, ownerRole, behindIds]);
}

/** Temporal counts whole seconds. */
function anchorAt(now: Date): Date {
  return new Date(Math.floor(now.getTime() / 1000) * 1000);
}

/** An interval keeps its beat through changes to anything else. */
export function anchorFor(every: string | undefined, before: Trigger | undefined, now: Date): Date {
  return before && isSchedule(before) && before.document.every === every ? before.anchorAt : anchorAt(now);
}

export function firstDue(document: TriggerDefinition, anchor: Date, now: Date): Date | undefined {
  return document.kind === 'schedule' ? nextSlots(document, anchor, now, 1)[0] : undefined;
}

/** Slots that were due before now still show in the history, but none of them starts. */
export async function pause(manager: EntityManager, trigger: Trigger, reason: string): Promise<Posted[]> {
  const misses = isSchedule(trigger) ? await recordAllSlots(manager, trigger) : [];
  await runSql(
    manager,
    `UPDATE schedule_firings SET status = 'skipped', reason = $2 WHERE trigger_id = $1 AND status = 'queued'`,
    [trigger.id, asJson('The schedule was paused before its turn came.')],
  );
  const sql = 'UPDATE triggers SET paused_at = now(), pause_reason = $2, due_at = NULL WHERE id = $1';
  await runSql(manager, sql, [trigger.id, reason]);
  return [...misses, ...(await tellTemporal(manager, trigger))];
}

export async function resume(manager: EntityManager, actor: Actor, trigger: Trigger): Promise<Posted[]> {
  await takeOver(manager, actor, trigger);
  const sql = 'UPDATE triggers SET paused_at = NULL, pause_reason = NULL, due_at = $2 WHERE id = $1';
  await runSql(manager, sql, [trigger.id, firstDue(trigger.document, trigger.anchorAt, trigger.now)]);
  if (trigger.document.kind === 'mailbox') await beginWatching(manager, trigger.id);
  await recordAudit(manager, actor, { action: `${trigger.kind}.resumed`, subject: subjectOf(trigger) });
  return tellTemporal(manager, trigger);
}

/** Returns the webhook's address, of which only a hash is kept. Any earlier one stops working. */
export async function newAddress(manager: EntityManager, { settings }: Context, id: string): Promise<string> {
  const token = newToken();
  await runSql(
    manager,
    'INSERT INTO former_addresses SELECT token_hash, id FROM triggers WHERE id = $1 AND token_hash IS NOT NULL',
    [id],
  );
  await runSql(manager, 'UPDATE triggers SET token_hash = $2 WHERE id = $1', [id, hashToken(token)]);
  return `${settings.publicUrl}/hooks/${token}`;
}
