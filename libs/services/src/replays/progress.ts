import {
  type Batch,
  changedFields,
  compareRecords,
  type Difference,
  differenceOfStop,
  type Failure,
  ForgeError,
  ofRun,
  replayOutcomeOf,
  type RunRecord,
  stopOfReplay,
} from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { wakeAwaiting } from '../copilot-agent/awaited';
import { Run } from '../journal/entities';
import { OPEN_TOPS, stopFollowing } from '../journal/following';
import { inRunTree } from '../journal/in-run-tree';
import { openPins, startOf } from '../journal/plan';
import { measureRecord, readRecord } from '../journal/record';
import { RunGone } from '../journal/transaction';
import { post, type Posted, transactAndPost } from '../platform/outbox';
import type { Context, Platform } from '../platform/platform';
import { findRows, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { insertRun } from '../runs/compose';
import { composeReplayed } from './compose';
import { Replay, ReplayCase } from './entities';
import { getReplay } from './find';

// How a replay moves on: by its workflow, or by a cancellation.

const BATCH = 200;
const AT_ONCE = 8;

interface PendingCase {
  replay: Replay;
  pending: ReplayCase;
}

export async function findPendingCase(
  { db }: Platform,
  replayId: string,
  number: number,
): Promise<PendingCase | undefined> {
  const [replay] = await findRows(db.manager, Replay, { id: replayId, status: 'running' });
  const [pending] = await findRows(db.manager, ReplayCase, { replayId, number, outcome: 'pending' });
  return replay && pending && { replay, pending };
}

/** Undefined if it had ended. */
async function endReplay(
  manager: EntityManager,
  id: string,
  status: 'finished' | 'cancelled',
): Promise<Posted[] | undefined> {
  const ended = await manager.update<object>(
    Replay,
    { id, endedAt: IsNull() },
    { status, endedAt: new Date() },
  );
  return ended.affected ? wakeAwaiting(manager, id) : undefined;
}

/** The runs that are left. With none, it ends the replay. */
export async function nextReplayCases(platform: Platform, id: string): Promise<Batch> {
  const { manager } = platform.db;
  const [replay] = await findRows(manager, Replay, { id });
  if (replay?.status === 'cancelled') await stopRuns(platform, replay);
  if (replay?.status !== 'running') return { items: [], atOnce: AT_ONCE };

  const sql = `SELECT number FROM replay_cases WHERE replay_id = $1 AND outcome = 'pending' ORDER BY number LIMIT ${BATCH}`;
  const items = (await runSql<{ number: number }>(manager, sql, [id])).map(({ number }) => number);
  if (items.length === 0) {
    await transactAndPost(platform, async (joined) => (await endReplay(joined, id, 'finished')) ?? []);
    platform.wakeups.notify(topics.replays(replay.workspaceId));
  }
  return { items, atOnce: AT_ONCE };
}

/** A case that has its outcome stays as it is. */
export async function closeReplayCase(
  { db, wakeups }: Platform,
  { replay, pending: { replayId, number } }: PendingCase,
  differences: Difference[],
  more: Partial<ReplayCase> = {},
): Promise<void> {
  const findings = new Map(differences.map(({ kind, summary }) => [summary, { kind, summary }]));
  await updateRows(
    db.manager,
    ReplayCase,
    { replayId, number, outcome: 'pending' },
    { ...more, differences, findings: [...findings.values()], outcome: replayOutcomeOf(differences) },
  );
  wakeups.notify(topics.replays(replay.workspaceId));
}

export function couldNotReplay(why: string): Difference {
  return differenceOfStop(stopOfReplay('could not be replayed', why));
}

/** Values that the version does not take are a difference. Any other refusal says nothing about it. */
function differenceOfRefusal({ code, message }: ForgeError): Difference {
  return code === 'BAD_INPUT'
    ? ofRun('status', 'would now be refused at the start', changedFields(undefined, message))
    : couldNotReplay(message);
}

/** Accepts the case's run, once. */
export async function startReplayCase(platform: Platform, found: PendingCase): Promise<void> {
  const { replayId, number, sourceId } = found.pending;
  try {
    await measureRecord(platform.db.manager, sourceId);
    await transactAndPost(platform, async (manager) => {
      // The lock holds off a cancellation, which then finds this run to stop.
      const sql = 'SELECT FROM replays WHERE id = $1 AND ended_at IS NULL FOR SHARE';
      const isOpen = (await runSql(manager, sql, [replayId])).length > 0;
      const [source] = isOpen ? await findRows(manager, Run, { id: sourceId }) : [];
      if (!source) return [];
      const newRun = await composeReplayed(manager, found.replay, source);
      const { affected } = await manager.update<object>(
        ReplayCase,
        { replayId, number, runId: IsNull() },
        { runId: newRun.id },
      );
      const run = affected ? await insertRun(manager, newRun) : undefined;
      if (!run) return [];
      return [await post(manager, startOf(run, (await openPins(manager, run.pins)).byId(run.definitionId)))];
    });
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    await closeReplayCase(platform, found, [differenceOfRefusal(error)]);
  }
}

/** When the replayed run began, if it or a clean-up under it is still under way. */
export async function findUnderWaySince({ db }: Platform, runId: string): Promise<Date | undefined> {
  const sql = `SELECT created_at AS at FROM runs WHERE id = $1 AND EXISTS (SELECT FROM ${OPEN_TOPS})`;
  return (await runSql<{ at: Date }>(db.manager, sql, [runId]))[0]?.at;
}

function countReplies({ visits }: RunRecord): Pick<ReplayCase, 'repliesReused' | 'repliesAsked'> {
  const calls = new Set([...visits.values()].flatMap((visit) => visit.calls));
  const replies = [...calls].filter(({ kind, status }) => kind === 'model' && status === 'succeeded');
  const repliesAsked = replies.filter(({ sends }) => sends > 0).length;
  return { repliesAsked, repliesReused: replies.length - repliesAsked };
}

/** For a case whose run has ended. */
export async function compareReplayCase(
  platform: Platform,
  found: PendingCase,
  runId: string,
): Promise<void> {
  const { manager } = platform.db;
  const renamedFor = await openPins(manager, found.replay.pins);
  const { record } = await readRecord(manager, found.pending.sourceId, { renamedFor });
  const { record: replayed } = await readRecord(manager, runId, { pairedWith: record });
  const runs = [...record.runs.values(), ...replayed.runs.values()];
  await closeReplayCase(platform, found, compareRecords(record, replayed), {
    ...countReplies(replayed),
    definitionIds: [...new Set(runs.map(({ row }) => row.definitionId))],
  });
}

export async function stopReplayedRun(
  platform: Platform,
  { workspaceId }: Replay,
  rootId: string,
  error: Failure,
): Promise<void> {
  await inRunTree(platform, { rootId, workspaceId }, (tx) => stopFollowing(tx, error)).catch(
    (thrown: unknown) => {
      if (!(thrown instanceof RunGone)) throw thrown;
    },
  );
}

async function stopRuns(platform: Platform, replay: Replay): Promise<void> {
  const open = await runSql<{ runId: string }>(
    platform.db.manager,
    `SELECT run_id AS "runId" FROM replay_cases WHERE replay_id = $1 AND outcome = 'pending' AND run_id IS NOT NULL`,
    [replay.id],
  );
  for (const { runId } of open) await stopReplayedRun(platform, replay, runId, stopOfReplay('was cancelled'));
}

/** The runs that have been compared keep their outcomes. A replay that has ended stays as it is. */
export async function cancelReplay(ctx: Context, wanted: string): Promise<Replay> {
  requireRole(ctx.actor, 'builder');
  const { id } = await getReplay(ctx, wanted);
  await transactAndPost(ctx, async (manager) => {
    const messages = await endReplay(manager, id, 'cancelled');
    if (!messages) return [];
    await recordAudit(manager, ctx.actor, {
      action: 'replay.cancelled',
      subject: { type: 'replay', id, name: id },
    });
    // Its workflow stops the runs too, in case this process ends first.
    return [...messages, await post(manager, { kind: 'replay', runId: id })];
  });
  const replay = await getReplay(ctx, id);
  await stopRuns(ctx, replay);
  ctx.wakeups.notify(topics.replays(ctx.actor.workspaceId));
  return replay;
}
