import { hash, randomUUID } from 'node:crypto';
import {
  didYouMean,
  eventNamesOf,
  ForgeError,
  formatLimit,
  hasEnded,
  type Json,
  LIMITS,
  utf8Length,
} from '@forge/domain';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { inRunTree } from '../journal/in-run-tree';
import { loadPlan, type RunPlan } from '../journal/plan';
import { readStanding } from '../journal/standing';
import type { RunTransaction } from '../journal/transaction';
import { notFound } from '../platform/input';
import type { Context, Platform } from '../platform/platform';
import { asJson, runSql } from '../platform/sql';
import { requireControl } from '../runs/cancel';
import { requireValue } from '../runs/compose';
import { getRun } from '../runs/find';
import { type EventAddress, isEventToken } from './address';
import { wakeKeyOf } from './take';

interface Signal {
  name: string;
  body: Json;
  /** Tells a repeat from a new event. Without it, every event is new. */
  idempotencyKey?: string | null;
}

export interface Receipt {
  runId: string;
  duplicate: boolean;
}

/** For `forge runs signal` and the console. */
export async function signalRun(ctx: Context, id: string, signal: Signal): Promise<Receipt> {
  requireRole(ctx.actor, 'member');
  const run = await getRun(ctx, id);
  await requireControl(ctx, run);
  return receive(ctx, run.ownerId ?? run.id, signal, (tx) =>
    recordAudit(tx.manager, ctx.actor, {
      action: 'run.signalled',
      subject: { type: 'run', id: run.id, name: run.id },
      details: { event: signal.name },
    }),
  );
}

/** Knowing the address is the whole of the caller's authority. Returns the latest try of its run. */
export async function resolveEventAddress(
  platform: Platform,
  address: EventAddress,
  token: string,
): Promise<string> {
  if (!(await isEventToken(platform, address, token))) throw notFound('event address');
  const [run] = await runSql<{ id: string }>(
    platform.db.manager,
    `SELECT id FROM runs WHERE id = $1 OR (first_try_id = $1 AND retry_of IS NOT NULL) ORDER BY created_at DESC LIMIT 1`,
    [address.firstTryId],
  );
  if (!run) throw new ForgeError('GONE', 'This run has been deleted.');
  return run.id;
}

/** Keeps the event, then wakes the run. It needs neither Temporal nor a worker. */
export async function receive(
  platform: Platform,
  runId: string,
  signal: Signal,
  onKept?: (tx: RunTransaction) => Promise<void>,
): Promise<Receipt> {
  const plan = await loadPlan(platform.db.manager, runId);
  if (!plan) throw notFound('run');
  const { name, body, idempotencyKey } = signal;
  checkSignal(plan, signal);
  const key = idempotencyKey ? hash('sha256', `key ${idempotencyKey}`, 'base64url') : randomUUID();

  return inRunTree(platform, plan.run, async (tx) => {
    const { status } = await readStanding(tx, plan.run);
    if (hasEnded(status)) throw new ForgeError('GONE', 'This run has ended, so it takes no more events.');
    const known = await tx.query<{ name: string; key: string }>(
      'SELECT name, key FROM run_signals WHERE run_id = $1',
      [runId],
    );
    if (known.some((each) => each.name === name && each.key === key)) return { runId, duplicate: true };
    if (known.length >= LIMITS.eventsPerRun) {
      throw new ForgeError('RATE_LIMITED', `A run takes at most ${LIMITS.eventsPerRun} events.`);
    }

    const sql =
      'INSERT INTO run_signals (run_id, name, key, body, received_at) VALUES ($1, $2, $3, $4, clock_timestamp())';
    await tx.query(sql, [runId, name, key, asJson(body)]);
    await onKept?.(tx);
    tx.emit(runId, { type: 'event', name });
    const parts = await tx.query<{ id: string }>(
      `SELECT r.id FROM runs r JOIN run_visits v ON v.run_id = r.id AND v.status IN ('running', 'waiting')
       WHERE r.owner_id = $1 AND r.ended_at IS NULL AND v.wait_reason = 'event'`,
      [runId],
    );
    for (const { id } of [{ id: runId }, ...parts])
      await tx.post({ kind: 'wake', runId: id, key: wakeKeyOf(name) });
    return { runId, duplicate: false };
  });
}

function checkSignal({ definition }: RunPlan, { name, body }: Signal): void {
  const names = eventNamesOf(definition);
  if (!names.includes(name)) {
    const hint = didYouMean(name, names) || (names.length > 0 ? `. It waits for: ${names.join(', ')}.` : '.');
    throw new ForgeError('BAD_INPUT', `No step of this run waits for that event${hint}`, { field: 'event' });
  }
  requireValue(body, 'data');
  if (utf8Length(JSON.stringify(body)) > LIMITS.eventBytes) throw eventTooLarge();
}

function eventTooLarge(): ForgeError {
  return new ForgeError('TOO_LARGE', `An event may be at most ${formatLimit(LIMITS.eventBytes)}.`);
}
