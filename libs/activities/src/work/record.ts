import {
  type Failure,
  isSameValue,
  lacksAnswer,
  nameOfStep,
  outsideFailureOf,
  type Preview,
  type RecordedRun,
  type RecordedVisit,
  stopOfReplay,
  type Suspension,
} from '@forge/domain';
import {
  type Following,
  followingOf,
  OPEN_TOPS,
  type RunTransaction,
  stopFollowing,
  stopRun,
  updateVisit,
} from '@forge/services/journal';
import type { EntityManager } from 'typeorm';
import { StepFailure } from '../failures';
import type { Work } from './work';

// What every part of a replayed run shares: finding its visit in the record, and what to do where the record ends.

const HOLD_POLL_MS = 200;
/** In case the rest of its tree never comes to rest, as when a caller waits for the clean-up that holds. */
const LONGEST_HOLD_MS = 60_000;

/** The replay needs something that the record does not have. The message follows the step's name. */
export class OffRecord extends Error {
  constructor(
    message: string,
    readonly detail?: string,
  ) {
    super(message);
  }
}

/** The same visit of the same step in the record, if this is a replay and the real run had one. */
export async function recordedVisitOf(
  { db, plan, ref }: Pick<Work, 'db' | 'plan' | 'ref'>,
  manager: EntityManager = db,
): Promise<RecordedVisit | undefined> {
  return (await followingOf(manager, plan))?.visit(manager, ref);
}

export function requireAnswered(value: unknown): void {
  if (lacksAnswer(value)) throw new OffRecord('which reads an answer that the record lacks');
}

/** Fails the step as the real one failed, where it was given the same and the world was the cause. */
export function repeatFailure(recorded: RecordedVisit | undefined, input: Preview | null): void {
  const failure = recorded && isSameValue(recorded.input, input) && outsideFailureOf(recorded);
  if (failure) throw new StepFailure(failure.code, failure.message);
}

/** The real run was ended between two steps, and this visit comes after its last. */
export function isPastCut(run: RecordedRun | undefined, visit: number): boolean {
  return run?.isCut === true && visit > run.visits.length && !run.visits.at(-1)?.isCut;
}

/**
 * Where the real run was cut short, the visit holds, so that whatever cut it can happen again: a branch that wins, say.
 * If all else comes to rest instead, the cause was outside, and is repeated. Anywhere else the replay stops.
 */
export async function leaveRecord(tx: RunTransaction, work: Work, why: OffRecord): Promise<Suspension> {
  const { plan, ref, visit } = work;
  const following = await followingOf(tx.manager, plan);
  if (!following) throw why;
  const recorded = await following.visit(tx.manager, ref);
  if (recorded?.isCut ?? isPastCut(await following.run(tx.manager, ref.runId), ref.visit)) {
    if (visit.waitReason !== 'timer') {
      await updateVisit(tx, ref, { waitReason: 'timer', wakeAt: tx.after(LONGEST_HOLD_MS) });
      tx.reconsider(ref.runId);
      return { kind: 'wait', forMs: HOLD_POLL_MS };
    }
    const busy = await tx.query(`SELECT FROM ${OPEN_TOPS} AND status <> 'waiting'`, [tx.tree.rootId]);
    if (busy.length > 0 && (visit.wakeAt ?? tx.now) > tx.now) return { kind: 'wait', forMs: HOLD_POLL_MS };
    if (await repeatCut(tx, following, plan.run.lineage)) return { kind: 'again' };
  }
  await stopFollowing(tx, stopAt(ref.stepId, why));
  return { kind: 'again' };
}

export function stopAt(stepId: string, { message, detail }: OffRecord): Failure {
  return stopOfReplay(`could not be followed past ${nameOfStep(stepId)}, ${message}`, detail);
}

/** Ends the outermost run that was cut in the record, in the same way. False if only another branch could have. */
async function repeatCut(tx: RunTransaction, following: Following, lineage: string[]): Promise<boolean> {
  for (const runId of lineage) {
    const recorded = await following.run(tx.manager, runId);
    if (!recorded?.isCut || !recorded.row.error) continue;
    const { status, error, part } = recorded.row;
    if (error.code === 'branch_failed' || (part?.kind === 'inner' && part.races)) return false;
    tx.undoesCancelled = [...following.record.visits.values()].some(({ undoes }) => undoes);
    if (await stopRun(tx, runId, { status: status === 'failed' ? status : 'cancelled', error })) return true;
  }
  return false;
}
