import { ForgeError, formatDuration, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { type AuditEvent, recordAudit } from '../audit/record';
import { notFound } from '../platform/input';
import { post, transactAndPost } from '../platform/outbox';
import type { Actor, Context } from '../platform/platform';
import { updateRows } from '../platform/rows';
import { oneRow, runSql } from '../platform/sql';
import { BulkOperation } from './entities';
import { getBulkOperation } from './find';
import { columnsOfActor } from './preview';

interface BulkStart {
  id: string;
  /** Also retry the runs that could repeat the calls which the preview lists. */
  acceptSideEffects?: boolean | null;
  /** Also retry those runs, and have each ask a person before such a call. This wins over `acceptSideEffects`. */
  askFirst?: boolean | null;
  /** Cancelled runs also do the `undo` of each step that succeeded. */
  undo?: boolean | null;
  perMinute?: number | null;
}

type Terms = Pick<BulkOperation, 'acceptsSideEffects' | 'asksFirst' | 'undo' | 'perMinute'>;

/** Starting, stopping and each run's turn take this lock, so that no run is touched after a stop has returned. */
export function lockOperation(manager: EntityManager, id: string): Promise<BulkOperation | null> {
  return manager.findOne<BulkOperation>(BulkOperation, {
    where: { id },
    lock: { mode: 'for_no_key_update' },
  });
}

function eventOf(action: string, operation: BulkOperation, details: object): AuditEvent {
  const subject = { type: 'bulkOperation', id: operation.id, name: `bulk ${operation.action}` };
  return { action: `bulkOperation.${action}`, subject, details };
}

export function termsOf({ action }: BulkOperation, input: Omit<BulkStart, 'id'>): Terms {
  const refuse = (field: keyof BulkStart, message: string): never => {
    throw new ForgeError('BAD_INPUT', message, { field });
  };
  const perMinute = input.perMinute ?? (action === 'retry' ? LIMITS.defaultRetriesPerMinute : null);
  if (
    perMinute !== null &&
    !(Number.isInteger(perMinute) && perMinute >= 1 && perMinute <= LIMITS.bulkRunsPerMinute)
  )
    refuse(
      'perMinute',
      `The rate must be 1 to ${LIMITS.bulkRunsPerMinute.toLocaleString('en-US')} runs a minute.`,
    );
  if (input.undo && action !== 'cancel') refuse('undo', 'Only a cancellation undoes steps.');
  for (const field of ['acceptSideEffects', 'askFirst'] as const)
    if (input[field] && action !== 'retry') refuse(field, 'Only a retry repeats side effects.');
  const asksFirst = input.askFirst ?? false;
  const acceptsSideEffects = !asksFirst && input.acceptSideEffects === true;
  return { acceptsSideEffects, asksFirst, undo: input.undo ?? false, perMinute };
}

export function requireStartable({ status, startedAt, createdAt, whyStopped }: BulkOperation): void {
  if (startedAt) throw new ForgeError('CONFLICT', 'It has been started already.');
  if (status === 'stopped') throw new ForgeError('CONFLICT', `${whyStopped} Make a new preview.`);
  if (status === 'checking')
    throw new ForgeError('CONFLICT', 'Its preview is not complete yet. Wait for that.');
  if (Date.now() - createdAt.getTime() > LIMITS.bulkPreviewMs)
    throw new ForgeError(
      'GONE',
      `This preview is older than ${formatDuration(LIMITS.bulkPreviewMs)}. Make a new one.`,
    );
}

/** Does what the preview lists, and nothing else. Asking twice in the same way is fine. */
export async function startBulk(ctx: Context, input: BulkStart): Promise<BulkOperation> {
  const { actor } = ctx;
  requireRole(actor, 'member');
  const seen = await getBulkOperation(ctx, input.id);
  const { id } = seen;
  const terms = termsOf(seen, input);
  await transactAndPost(ctx, async (manager) => {
    const operation = await lockOperation(manager, id);
    if (!operation) throw notFound('bulk operation');
    const isSame = Object.entries(terms).every(([name, value]) => operation[name as keyof Terms] === value);
    if (operation.startedAt && isSame) return [];
    requireStartable(operation);

    await runSql(manager, `UPDATE bulk_runs SET state = $2 WHERE operation_id = $1 AND state = 'risky'`, [
      id,
      terms.acceptsSideEffects || terms.asksFirst ? 'ready' : 'heldBack',
    ]);
    const { runs, now } = await oneRow<{ runs: number; now: Date }>(
      manager,
      `SELECT count(*)::int AS runs, now() FROM bulk_runs WHERE operation_id = $1 AND state = 'ready'`,
      [id],
    );
    const started = { ...columnsOfActor(actor), ...terms, startedAt: now, nextAt: now };
    const state =
      runs > 0 ? ({ status: 'running' } as const) : ({ status: 'finished', endedAt: now } as const);
    await updateRows(manager, BulkOperation, { id }, { ...started, ...state });
    const { filter, currentVersion } = operation;
    await recordAudit(
      manager,
      actor,
      eventOf('started', operation, { runs, filter, currentVersion, ...terms }),
    );
    return runs > 0 ? [await post(manager, { kind: 'bulk', runId: id })] : [];
  });
  return getBulkOperation(ctx, id);
}

/** Under the operation's lock. */
export async function markStopped(
  manager: EntityManager,
  by: Actor | { workspaceId: string },
  operation: BulkOperation,
  whyStopped: string,
): Promise<void> {
  const { id } = operation;
  await updateRows(manager, BulkOperation, { id }, { status: 'stopped', whyStopped, endedAt: new Date() });
  if (operation.startedAt) await recordAudit(manager, by, eventOf('stopped', operation, { why: whyStopped }));
}

/** The runs that it has not reached stay as they are, and the retries that it has started go on. One that has ended stays as it is. */
export async function stopBulk(ctx: Context, wanted: string): Promise<BulkOperation> {
  requireRole(ctx.actor, 'member');
  const { id } = await getBulkOperation(ctx, wanted);
  await transactAndPost(ctx, async (manager) => {
    const operation = await lockOperation(manager, id);
    if (!operation || operation.endedAt) return [];
    await markStopped(manager, ctx.actor, operation, `Stopped by ${ctx.actor.name}.`);
    return operation.status === 'running' ? [await post(manager, { kind: 'bulk', runId: id, key: id })] : [];
  });
  return getBulkOperation(ctx, id);
}
