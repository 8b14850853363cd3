import type { Activities } from '@forge/activities';
import { RUNTIME_STOP_MS, WHOLE_STEP, type WorkRef } from '@forge/domain/flow';
import {
  ActivityCancellationType,
  type ActivityOptions,
  proxyActivities,
  proxyLocalActivities,
} from '@temporalio/workflow';

/** A dead worker is noticed after this long. `loadWorkflowCode` sets it, and a replay does not compare it. */
const { forgeWorkerTimeoutMs: heartbeatTimeout } = globalThis as { forgeWorkerTimeoutMs?: number };

/**
 * Temporal's own retries cover only lost workers: a step's faults come back as verdicts, and an
 * activity waits out a database outage by itself. The bound ends work that kills every worker it meets.
 */
const work = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '365d',
  cancellationType: ActivityCancellationType.TRY_CANCEL,
  retry: { initialInterval: '100ms', maximumInterval: '1s', maximumAttempts: 25 },
});

/** A turn of many hours may outlast many workers, and adds nothing to the history meanwhile. */
const turns = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '365d',
  cancellationType: ActivityCancellationType.TRY_CANCEL,
  retry: { initialInterval: '100ms', maximumInterval: '5s', maximumAttempts: 500 },
});

export const { stopTurn: tryToStopTurn } = proxyActivities<Activities>({
  heartbeatTimeout,
  scheduleToCloseTimeout: RUNTIME_STOP_MS,
  retry: { initialInterval: '1s', maximumInterval: '5m' },
});

/** Short writes, retried for as long as it takes. */
const writes = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '1h',
  cancellationType: ActivityCancellationType.TRY_CANCEL,
  retry: { initialInterval: '100ms', maximumInterval: '10s' },
});

/** The next sweep, or the person's next click, is the retry. */
export const { repairRuns, checkConnection } = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '10m',
  retry: { maximumAttempts: 1 },
});

/** A look that a dead worker leaves is taken up at once, and after that by the next interval. */
export const { pollMailbox } = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '1h',
  retry: { initialInterval: '1s', maximumAttempts: 3 },
});

/** Each of a send's attempts says when the next is due, and the last one does not fail. */
export const { addressNotice, deliverSend } = proxyActivities<Activities>({
  heartbeatTimeout,
  startToCloseTimeout: '1h',
  retry: { initialInterval: '100ms', maximumInterval: '1m', maximumAttempts: 50 },
});

/** Local, since those have slots of their own: runs that fill the worker must not make a schedule late. */
export const { fireSchedule } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1m',
  retry: { initialInterval: '100ms', maximumInterval: '1m', maximumAttempts: 50 },
});

/** With a summary, so that Temporal's own UI names the step. */
function forStep<Rest extends unknown[], Result>(activity: {
  executeWithOptions(options: ActivityOptions, args: [WorkRef, ...Rest]): Promise<Result>;
}): (ref: WorkRef, ...rest: Rest) => Promise<Result> {
  return (ref, ...rest) => {
    const item = ref.item === WHOLE_STEP ? '' : `, item ${ref.item + 1}`;
    const call = ref.call === undefined ? '' : `, call ${ref.call}`;
    return activity.executeWithOptions({ summary: `Step ${ref.stepId}${item}${call}` }, [ref, ...rest]);
  };
}

export const advance = forStep(work.advance);
export const attendTurn = forStep(turns.attendTurn);
export const timeOut = forStep(writes.timeOut);
export const scheduleRetry = forStep(writes.scheduleRetry);
export const giveUp = forStep(writes.giveUp);
export const { advanceGeneration, advanceItem } = work;
export const {
  timeWithPeople: timeStoodStill,
  haltRun,
  askForWake,
  closeIfStale,
  failGeneration,
  nextItems,
  giveUpItem,
} = writes;
