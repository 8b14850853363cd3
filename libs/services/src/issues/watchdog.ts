import { formatDuration, hasEnded, type RunStatus, staleAfterMs, type WaitVerdict } from '@forge/domain';
import { stopRun } from '../journal/endings';
import type { RunPlan } from '../journal/plan';
import type { RunTransaction } from '../journal/transaction';
import { readAliveSince } from '../platform/workers';

/** A run that waits for months is looked at ever more rarely, down to this, to keep its history short. */
const RAREST_LOOK_MS = 6 * 3600_000;

interface Pulse {
  status: RunStatus;
  asking: boolean;
  heardAt: Date;
}

const PULSE = `
  SELECT r.status, EXISTS (SELECT FROM approvals WHERE root_id = r.id AND status = 'pending') AS asking,
    greatest(r.created_at, (SELECT heard_at FROM handoffs WHERE run_id = r.id), (
      SELECT max(e.at) FROM runs part JOIN run_events e ON (e.run_id, e.seq) = (part.id, part.last_seq)
      WHERE part.id = r.id OR (part.root_id = r.id AND part.parent_id IS NOT NULL))) AS "heardAt"
  FROM runs r WHERE r.id = $1`;

/**
 * Closes an issue's run if it has been silent for too long, or says when to look again. A run that waits for
 * a person, a claim, a timer or an event is meant to be idle, and time with no worker up is not the run's fault.
 */
export async function closeIfStale(
  tx: RunTransaction,
  { run, definition }: RunPlan,
): Promise<WaitVerdict | { kind: 'ended' }> {
  const [pulse] = await tx.query<Pulse>(PULSE, [run.id]);
  if (!pulse || hasEnded(pulse.status)) return { kind: 'ended' };
  const limitMs = staleAfterMs(definition);
  const since = Math.max(pulse.heardAt.getTime(), ((await readAliveSince(tx.manager)) ?? tx.now).getTime());
  const silentMs = tx.now.getTime() - since;
  if (pulse.asking || pulse.status !== 'running') {
    const idleMs = tx.now.getTime() - pulse.heardAt.getTime();
    return { kind: 'wait', forMs: Math.max(limitMs, Math.min(idleMs / 10, RAREST_LOOK_MS)) };
  }
  if (silentMs < limitMs) return { kind: 'wait', forMs: limitMs - silentMs };

  const message =
    `Nothing was heard from ${definition.name} for ${formatDuration(limitMs)}, so the run was closed. ` +
    'If it needs longer between signs of life, raise limits.staleAfter.';
  await stopRun(tx, run.id, { status: 'failed', error: { code: 'stale', message } });
  return { kind: 'ended' };
}
