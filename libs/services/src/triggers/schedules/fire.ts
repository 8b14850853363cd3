import {
  emptyScope,
  fillValue,
  ForgeError,
  type PinnedSet,
  resolveVariables,
  type RunStatus,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../../access/actors';
import { recordAudit } from '../../audit/record';
import { subjectOf } from '../../definitions/find';
import type { Run } from '../../journal/entities';
import { raiseNotice } from '../../notices/raise';
import { notFound } from '../../platform/input';
import { deliverSoon, transactAndPost } from '../../platform/outbox';
import type { Context, Platform } from '../../platform/platform';
import { insertRow } from '../../platform/rows';
import { asJson, runSql } from '../../platform/sql';
import { topics } from '../../platform/topics';
import { asBadInput, type NewRun } from '../../runs/compose';
import { acceptRun } from '../../runs/start';
import { Firing } from '../entities';
import { configOfTrigger } from '../configs';
import { getTrigger } from '../find';
import { pinOrHalt, whyHalted } from '../owners';
import { requireMayOwn } from '../run-as';
import { actorOf, lockTrigger, readTrigger, type Trigger } from '../trigger';
import { composeTriggered, pinTarget, variablesFor } from '../trigger-run';
import { recordSlots } from './slots';
import { syncSchedule } from './temporal';

type Schedule = Trigger<'schedule'>;
type QueuedFiring = Pick<Firing, 'id' | 'dueAt'>;

/** `soon` waits for the run before to begin, and `done` leaves any queue to the end of that run. */
export type FireVerdict = 'again' | 'soon' | 'done';

/** Another firing of the schedule was quicker. */
class FiringTaken extends Error {}

/** Records the slots that are due, and starts the run that is next. Any number of these may overlap. */
export async function fireSchedule(platform: Platform, id: string): Promise<FireVerdict> {
  const { db } = platform;
  const seen = await readTrigger<'schedule'>(db.manager, id);
  if (!seen) return syncSchedule(platform, id).then(() => 'done');
  if (await whyHalted(platform, seen)) return 'done';

  const { schedule, posted } = await db.transaction(async (manager) => {
    const locked = await lockTrigger<'schedule'>(manager, id);
    return { schedule: locked, posted: locked ? await recordSlots(manager, locked) : [] };
  });
  for (const message of posted) deliverSoon(platform, message);
  if (!schedule?.dueAt) return 'done';
  const verdict = schedule.dueAt <= schedule.now ? 'again' : await startNext(platform, schedule);
  platform.wakeups.notify(topics.triggers(schedule.workspaceId));
  return verdict;
}

/** Runs go in order: each waits for the one before to begin, or, unless they may overlap, to end and clean up. */
async function blockOf(manager: EntityManager, { id, document }: Schedule): Promise<FireVerdict | undefined> {
  const overlaps = (document.overlap ?? 'allow') === 'allow';
  // The lock waits out a run that is ending now, which may have looked for a queue before there was one.
  const [open] = await runSql<{ status: RunStatus }>(
    manager,
    `SELECT status FROM runs WHERE trigger_id = $1 AND ended_at IS NULL
       AND ((status = 'queued' AND parent_id IS NULL) OR NOT $2) LIMIT 1 FOR SHARE`,
    [id, overlaps],
  );
  return open && (overlaps ? 'soon' : 'done');
}

async function startNext(platform: Platform, schedule: Schedule): Promise<FireVerdict> {
  const [firing, next] = await runSql<QueuedFiring>(
    platform.db.manager,
    `SELECT id, due_at AS "dueAt" FROM schedule_firings WHERE trigger_id = $1 AND status = 'queued' ORDER BY due_at LIMIT 2`,
    [schedule.id],
  );
  if (!firing) return 'done';
  const blocked = await blockOf(platform.db.manager, schedule);
  if (blocked) return blocked;

  const ctx = { ...platform, actor: actorOf(schedule) };
  try {
    const pinned = await pinOrHalt(ctx, schedule);
    const newRun = composeScheduled(ctx, schedule, pinned, firing.dueAt);
    await acceptRun(ctx, pinned, newRun, {
      async before(manager) {
        const now = await lockTrigger(manager, schedule.id);
        const isSame = now?.version === schedule.version && now.owner.id === schedule.owner.id;
        const isFree = isSame && !(await blockOf(manager, schedule));
        if (!isFree || !(await takeFiring(manager, firing, { status: 'started', runId: newRun.id })))
          throw new FiringTaken();
      },
    });
  } catch (error) {
    if (error instanceof FiringTaken) return 'again';
    if (!(error instanceof ForgeError)) throw error;
    await failFiring(platform, schedule, firing, error.message);
  }
  return next ? 'again' : 'done';
}

async function takeFiring(
  manager: EntityManager,
  firing: QueuedFiring,
  { status, runId, reason }: Partial<Firing>,
): Promise<boolean> {
  const sql = `UPDATE schedule_firings SET status = $2, run_id = $3, reason = $4 WHERE id = $1 AND status = 'queued' RETURNING id`;
  return (await runSql(manager, sql, [firing.id, status, runId, asJson(reason)])).length > 0;
}

/** Only the first of a row of failures is announced, since a schedule may fail every few seconds. */
function failFiring(
  platform: Platform,
  { id, workspaceId }: Schedule,
  firing: QueuedFiring,
  reason: string,
): Promise<void> {
  return transactAndPost(platform, async (manager) => {
    if (!(await takeFiring(manager, firing, { status: 'failed', reason }))) return [];
    const [before] = await runSql<Pick<Firing, 'reason'>>(
      manager,
      'SELECT reason FROM schedule_firings WHERE trigger_id = $1 AND due_at < $2 ORDER BY due_at DESC LIMIT 1',
      [id, firing.dueAt],
    );
    if (before?.reason === reason) return [];
    return [await raiseNotice(manager, { workspaceId, triggerId: id, event: 'notStarted', detail: reason })];
  });
}

function composeScheduled(ctx: Context, schedule: Schedule, pinned: PinnedSet, scheduledAt: Date): NewRun {
  const target = pinned.byId(schedule.target.id);
  const vars = variablesFor(schedule, target);
  const scope = {
    ...emptyScope(resolveVariables(target.variables, vars), '', { scheduledAt: scheduledAt.toISOString() }),
    config: configOfTrigger(schedule, pinned),
  };
  const input = asBadInput('message', () => fillValue(schedule.document.message ?? '', scope));
  return { ...composeTriggered(ctx, schedule, pinned, { vars, input }), scheduledAt };
}

/** At once, paused or not and whatever else is running, as the person who asks. */
export async function runScheduleNow(asker: Context, name: string): Promise<Run> {
  requireRole(asker.actor, 'builder');
  const schedule = await getTrigger(asker, { kind: 'schedule', name });
  requireMayOwn(asker.actor, 'schedule', schedule.target);
  const ctx: Context = { ...asker, actor: { ...asker.actor, role: 'member', starterRole: asker.actor.role } };
  const pinned = await pinTarget(ctx, schedule);
  const newRun = composeScheduled(ctx, schedule, pinned, schedule.now);
  const { id: triggerId, now: dueAt } = schedule;
  const run = await acceptRun(ctx, pinned, newRun, {
    async before(manager) {
      if (!(await lockTrigger(manager, triggerId))) throw notFound('schedule');
      await insertRow(manager, Firing, {
        triggerId,
        dueAt,
        manual: true,
        status: 'started',
        runId: newRun.id,
      });
      await recordAudit(manager, asker.actor, {
        action: 'schedule.ranNow',
        subject: subjectOf(schedule),
        details: { runId: newRun.id },
      });
    },
  });
  ctx.wakeups.notify(topics.triggers(schedule.workspaceId));
  return run;
}
