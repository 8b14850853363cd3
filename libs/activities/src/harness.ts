import type { McpPool } from '@forge/clients';
import { messageOf } from '@forge/domain';
import { inSpan, isOutage, type Platform, underRun } from '@forge/services';
import {
  inRunTree,
  loadPlan,
  type Prepared,
  RunGone,
  type RunPlan,
  type RunTransaction,
} from '@forge/services/journal';
import { ApplicationFailure, Context } from '@temporalio/activity';

const HEARTBEATS_PER_TIMEOUT = 5;
/** Cancellation reaches an activity only on a heartbeat. Quicker ones send none. */
const LONGEST_HEARTBEAT_MS = 2000;
export const OUTAGE_PAUSE_MS = 500;

export const ENDED = { kind: 'ended' } as const;

export interface Dependencies {
  platform: Platform;
  mcp: McpPool;
  /** Aborts when the worker is asked to stop. From then on no new call leaves it. */
  draining: AbortSignal;
  /** Aborts when a worker that is shutting down can wait no longer. */
  stopping: AbortSignal;
}

/** What an activity has for one run. */
export interface RunActivity extends Dependencies {
  plan: RunPlan;
  /** This activity may stay with a runtime's turn for as long as that takes. */
  attends?: boolean;
  /** It has come here from an earlier step or item, so it may begin work and never take any over. */
  follows?: boolean;
  /** Aborts when Temporal no longer wants this activity's answer. */
  signal: AbortSignal;
  transact: <T, Seen = undefined>(
    work: (tx: RunTransaction, seen: Seen) => Promise<T>,
    look?: (reader: Prepared) => Promise<Seen>,
  ) => Promise<T>;
}

/** Another activity holds the visit now, or its run has ended. */
export class Superseded extends Error {}

/** This worker is stopping, so another is to go on from what is stored. */
export class HandedOver extends Error {}

/** Call it before recording that a call has started. */
export function requireNotDraining({ draining }: Dependencies): void {
  if (draining.aborted) throw new HandedOver();
}

/**
 * Heartbeats, and waits out a database outage by starting over, which every activity allows.
 * An error's text stays out of Temporal's history, as it may quote a prompt or a result.
 */
export async function durably<T>(
  deps: Dependencies,
  runId: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const { log } = deps.platform;
  const context = Context.current();
  const beatMs = Math.min(
    (context.info.heartbeatTimeoutMs || Infinity) / HEARTBEATS_PER_TIMEOUT,
    LONGEST_HEARTBEAT_MS,
  );
  const heartbeats = setInterval(() => context.heartbeat(), beatMs);
  try {
    for (let tries = 0; ; tries++) {
      try {
        return await work();
      } catch (error) {
        context.cancellationSignal.throwIfAborted();
        if (error instanceof Superseded) throw ApplicationFailure.retryable('Superseded', 'Superseded');
        if (!isOutage(error)) {
          log.error({ err: error, runId }, 'An activity failed');
          throw ApplicationFailure.retryable("The worker's log has the cause", 'Internal');
        }
        if (deps.draining.aborted) throw ApplicationFailure.retryable('The worker is stopping', 'Stopping');
        if (tries === 0) log.warn({ runId }, `Waiting for Postgres: ${messageOf(error)}`);
        await context.sleep(OUTAGE_PAUSE_MS);
      }
    }
  } finally {
    clearInterval(heartbeats);
  }
}

export function forRun<T>(
  deps: Dependencies,
  runId: string,
  work: (activity: RunActivity) => Promise<T>,
): Promise<T | typeof ENDED> {
  const { platform } = deps;
  return durably(deps, runId, async () => {
    const plan = await loadPlan(platform.db.manager, runId);
    if (!plan) return ENDED;
    const { cancellationSignal: signal, info } = Context.current();
    const attributes = { 'forge.run.id': runId, 'temporal.activity.attempt': info.attempt };
    try {
      return await inSpan(`activity ${info.activityType}`, { attributes, parent: underRun(plan.run) }, () =>
        work({
          ...deps,
          plan,
          signal,
          transact: (change, look) => inRunTree(platform, plan.run, change, look),
        }),
      );
    } catch (error) {
      if (error instanceof RunGone) return ENDED;
      throw error;
    }
  });
}
