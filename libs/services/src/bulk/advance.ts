import { type Batch, hasRole, type ItemVerdict, lowerRole } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findActor } from '../access/actors';
import { findKeyHolder } from '../authentication/authenticate';
import { joinTransaction } from '../platform/joined';
import type { Actor, AfterCommit, Context, Platform } from '../platform/platform';
import { findRows, updateRows } from '../platform/rows';
import { oneRow, runSql } from '../platform/sql';
import { retryRun } from '../retries/retry';
import { cancelRun } from '../runs/cancel';
import { getRun } from '../runs/find';
import { lockOperation, markStopped } from './control';
import { BulkOperation } from './entities';
import { asFinding, type Finding, readNext, storeFindings } from './findings';
import { checkRuns, requireOpenRun, STRETCH_MS } from './preview';

// What a worker does for a bulk operation. To the job, all of it is one item.

const AGAIN = { kind: 'again' } as const;
const ENDED = { kind: 'ended' } as const;
const LEAST_WAIT_MS = 500;
const ACCESS_LOST = 'Whoever started it has lost access, or their key no longer works.';

async function findAtWork({ db }: Platform, id: string): Promise<BulkOperation | undefined> {
  const [operation] = await findRows(db.manager, BulkOperation, { id });
  return operation?.status === 'checking' || operation?.status === 'running' ? operation : undefined;
}

export async function nextOfBulk(platform: Platform, id: string): Promise<Batch> {
  return { items: (await findAtWork(platform, id)) ? [1] : [], atOnce: 1 };
}

/** Whoever started it, as they stand now. A confirmation is personal, so nobody inherits it. */
async function findStarter(manager: EntityManager, operation: BulkOperation): Promise<Actor | undefined> {
  const { workspaceId, actorId, actorRole, apiKeyId, viaForge } = operation;
  const now = await (apiKeyId ? findKeyHolder(manager, apiKeyId) : findActor(manager, workspaceId, actorId));
  if (now?.userId !== actorId || !hasRole(now.role, 'member')) return undefined;
  return {
    ...now,
    role: lowerRole(now.role, actorRole),
    ...(viaForge && { copilot: { conversationId: null } }),
  };
}

async function act(
  ctx: Context,
  { action, currentVersion, asksFirst, undo, createdAt }: BulkOperation,
  { runId: id, basis, isRisky }: { runId: string; basis: string | null; isRisky: boolean },
): Promise<Finding> {
  if (action === 'retry') {
    const terms = { confirmed: isRisky, basis, askFirst: isRisky && asksFirst };
    const retry = await retryRun(ctx, { id, currentVersion, listedAt: createdAt, ...terms });
    return { state: 'done', retryId: retry.id };
  }
  requireOpenRun(await getRun(ctx, id));
  await cancelRun(ctx, id, { undo });
  return { state: 'done' };
}

/** Deals with the next run. The deed and its record are one commit, so after a crash there is both or neither. */
async function takeTurn(platform: Platform, { id, workspaceId }: BulkOperation): Promise<ItemVerdict> {
  let effects: AfterCommit[] = [];
  const verdict = await platform.db.transaction(async (manager): Promise<ItemVerdict> => {
    // The workspace comes first, as it does for whoever deletes it.
    const { now } = await oneRow<{ now: Date }>(
      manager,
      'SELECT now(), (SELECT id FROM workspaces WHERE id = $1 FOR KEY SHARE)',
      [workspaceId],
    );
    const operation = await lockOperation(manager, id);
    if (operation?.status !== 'running') return ENDED;
    const [next] = await readNext(manager, id, 'ready', 1);
    if (!next) {
      await updateRows(manager, BulkOperation, { id }, { status: 'finished', endedAt: now });
      return ENDED;
    }
    const { perMinute, nextAt } = operation;
    const earlyMs = (nextAt ?? now).getTime() - now.getTime();
    if (earlyMs > 0) return { kind: 'wait', key: id, forMs: Math.max(earlyMs, LEAST_WAIT_MS) };
    const actor = await findStarter(manager, operation);
    if (!actor) return markStopped(manager, { workspaceId }, operation, ACCESS_LOST).then(() => ENDED);

    const finding = await joinTransaction({ ...platform, actor }, manager, (ctx) =>
      act(ctx, operation, next),
    ).then((joined) => {
      effects = joined.effects;
      return joined.result;
    }, asFinding);
    await storeFindings(manager, id, 'ready', [{ ...finding, number: next.number }]);
    if (perMinute && finding.state === 'done') {
      // It makes up for a moment's delay, but not for an outage.
      const sql = `UPDATE bulk_operations SET next_at = greatest(next_at, now() - interval '1 second') + interval '1 minute' / $2 WHERE id = $1`;
      await runSql(manager, sql, [id, perMinute]);
    }
    return AGAIN;
  });
  for (const effect of effects) await effect(platform);
  return verdict;
}

async function advancePreview(platform: Platform, operation: BulkOperation): Promise<ItemVerdict> {
  const { db } = platform;
  const actor = await findStarter(db.manager, operation);
  if (actor) return (await checkRuns({ ...platform, actor }, operation)) ? ENDED : AGAIN;
  await markStopped(db.manager, { workspaceId: operation.workspaceId }, operation, ACCESS_LOST);
  return ENDED;
}

export async function advanceBulk(platform: Platform, id: string, signal: AbortSignal): Promise<ItemVerdict> {
  const operation = await findAtWork(platform, id);
  if (!operation) return ENDED;
  if (operation.status === 'checking') return advancePreview(platform, operation);
  for (const until = Date.now() + STRETCH_MS; Date.now() < until && !signal.aborted;) {
    const verdict = await takeTurn(platform, operation);
    if (verdict.kind !== 'again') return verdict;
  }
  return AGAIN;
}

/** For a run that every worker has failed on, which must not hold up the rest. */
export async function skipNextOfBulk(platform: Platform, id: string, reason: string): Promise<void> {
  const { manager } = platform.db;
  const operation = await findAtWork(platform, id);
  if (!operation) return;
  const state = operation.status === 'checking' ? 'unchecked' : 'ready';
  for (const { number } of await readNext(manager, id, state, 1))
    await storeFindings(manager, id, state, [{ number, state: 'skipped', reason }]);
}
