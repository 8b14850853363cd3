import {
  type Batch,
  type DoneVerdict,
  type Halt,
  isHandoff,
  type ItemRef,
  type ItemVerdict,
  type JobName,
  type Leeway,
  type Retried,
  type StretchVerdict,
  type Verdict,
  type WaitVerdict,
  type WorkRef,
} from '@forge/domain';
import {
  addressNotice,
  type CheckRef,
  closeIfStale,
  countLedger,
  dropOldResults,
  endLostGenerations,
  endLostSends,
  fireSchedule,
  type FireVerdict,
  markSwept,
  rebuildTemporal,
  summarizeStorms,
  sweepBulkOperations,
  sweepBudgets,
  sweepFiles,
  sweepJobs,
  sweepOldRuns,
  sweepOrphans,
  sweepRunIndex,
  sweepTriggers,
  type TimeStoodStill,
  timeStoodStill,
  warnOfExpiringKeys,
} from '@forge/services';
import { askForWake, sweepRuns } from '@forge/services/journal';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { advanceRoundCall } from './calls/round-call';
import { checkConnection } from './checks/check';
import { advanceHandoff } from './dispatch/handoff';
import { advanceGeneration, type DraftVerdict, failGeneration } from './generation/draft';
import { registerKinds } from './handlers';
import { type Dependencies, durably, forRun, type RunActivity } from './harness';
import { advanceItem, JOBS } from './jobs';
import { pollMailbox, type PollVerdict } from './mail/poll';
import { deliverSend } from './notifications/deliver';
import { stopTurn } from './runtimes/stop';
import { advanceVisit } from './visit/advance';
import { giveUp, haltRun, scheduleRetry, timeOut } from './visit/setbacks';
import { advanceStretch } from './visit/stretch';

export { describeBuiltInTools } from './built-in';

export interface Activities {
  /** Takes a visit, an item or a call as far as it can go, from what is stored, and then those ahead of it. */
  advance: (ref: WorkRef, leeway?: Leeway) => Promise<StretchVerdict>;
  /** `advance`, staying with a runtime's turn to its end. */
  attendTurn: (ref: WorkRef) => Promise<Verdict>;
  stopTurn: (id: string) => Promise<void>;
  timeOut: (ref: WorkRef) => Promise<Verdict>;
  /** `timeStoodStill`, by the name that histories know. */
  timeWithPeople: (runId: string) => Promise<TimeStoodStill>;
  scheduleRetry: (ref: WorkRef, delayMs: number, counts?: Retried) => Promise<unknown>;
  /** Fails a visit or item whose attempts are spent. */
  giveUp: (ref: WorkRef) => Promise<DoneVerdict | { kind: 'ended' }>;
  /** Of a child that is `lost`, it may say how long to wait before starting that again. */
  haltRun: (runId: string, why: Halt) => Promise<WaitVerdict | { kind: 'ended' } | undefined>;
  /** Has the run's end wake its parent, unless that has come already. */
  askForWake: (runId: string) => Promise<WaitVerdict | { kind: 'ended' }>;
  closeIfStale: (runId: string) => Promise<WaitVerdict | { kind: 'ended' }>;
  repairRuns: () => Promise<void>;
  checkConnection: (ref: CheckRef) => Promise<void>;
  advanceGeneration: (id: string) => Promise<DraftVerdict>;
  failGeneration: (id: string, timedOut: boolean) => Promise<void>;
  nextItems: (job: JobName, id: string) => Promise<Batch>;
  advanceItem: (ref: ItemRef) => Promise<ItemVerdict>;
  giveUpItem: (ref: ItemRef) => Promise<void>;
  fireSchedule: (id: string) => Promise<FireVerdict>;
  pollMailbox: (id: string) => Promise<PollVerdict>;
  /** Returns the ids of its sends. */
  addressNotice: (id: string) => Promise<string[]>;
  deliverSend: (id: string) => Promise<void>;
}

function advanceOne(run: RunActivity, ref: WorkRef): Promise<Verdict> {
  if (isHandoff(run.plan.run.dispatchPath)) return advanceHandoff(run, ref);
  return ref.call === undefined ? advanceVisit(run, ref) : advanceRoundCall(run, ref, ref.call);
}

export function createActivities(deps: Dependencies): Activities {
  const { platform } = deps;
  registerKinds();
  return {
    advance: (ref, leeway = {}) =>
      forRun(deps, ref.runId, (run) => advanceStretch(run, ref, leeway, advanceOne)),
    attendTurn: (ref) => forRun(deps, ref.runId, (run) => advanceVisit({ ...run, attends: true }, ref)),
    async stopTurn(id) {
      if (
        !(await durably(deps, undefined, () => stopTurn(platform, id, Context.current().cancellationSignal)))
      )
        throw ApplicationFailure.create({ message: 'Not stopped yet', category: 'BENIGN' });
    },
    timeOut: (ref) => forRun(deps, ref.runId, (run) => timeOut(run, ref)),
    timeWithPeople: (runId) => durably(deps, runId, () => timeStoodStill(platform.db.manager, runId)),
    scheduleRetry: (ref, delayMs, counts) =>
      forRun(deps, ref.runId, (run) => scheduleRetry(run, ref, delayMs, counts)),
    giveUp: (ref) => forRun(deps, ref.runId, (run) => giveUp(run, ref)),
    haltRun: (runId, why) => forRun(deps, runId, (run) => haltRun(run, why)),
    askForWake: (runId) => forRun(deps, runId, ({ transact }) => transact((tx) => askForWake(tx, runId))),
    closeIfStale: (runId) =>
      forRun(deps, runId, ({ transact, plan }) => transact((tx) => closeIfStale(tx, plan))),
    repairRuns: () =>
      durably(deps, undefined, async () => {
        for (const repair of [
          markSwept,
          rebuildTemporal,
          sweepTriggers,
          sweepRuns,
          sweepJobs,
          endLostGenerations,
          endLostSends,
          summarizeStorms,
          sweepOrphans,
          warnOfExpiringKeys,
          countLedger,
          sweepBudgets,
          dropOldResults,
          sweepOldRuns,
          sweepBulkOperations,
          sweepFiles,
          sweepRunIndex,
        ])
          await repair(platform);
      }),
    checkConnection: (ref) => durably(deps, undefined, () => checkConnection(platform, ref)),
    advanceGeneration: (id) =>
      durably(deps, id, () => advanceGeneration(platform, id, Context.current().cancellationSignal)),
    failGeneration: (id, timedOut) => durably(deps, id, () => failGeneration(platform, id, timedOut)),
    nextItems: (job, id) => durably(deps, id, () => JOBS[job].next(platform, id)),
    advanceItem: (ref) =>
      durably(deps, ref.id, () => advanceItem(platform, ref, Context.current().cancellationSignal)),
    giveUpItem: (ref) => durably(deps, ref.id, () => JOBS[ref.job].giveUp(platform, ref)),
    fireSchedule: (id) => durably(deps, undefined, () => fireSchedule(platform, id)),
    pollMailbox: (id) =>
      durably(deps, undefined, () => pollMailbox(deps, id, Context.current().cancellationSignal)),
    addressNotice: (id) => durably(deps, undefined, () => addressNotice(platform, id)),
    async deliverSend(id) {
      const nextRetryDelay = await durably(deps, undefined, () =>
        deliverSend(platform, id, Context.current().cancellationSignal),
      );
      if (nextRetryDelay)
        throw ApplicationFailure.create({ message: 'Not delivered yet', nextRetryDelay, category: 'BENIGN' });
    },
  };
}
