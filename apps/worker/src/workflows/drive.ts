import {
  type Ahead,
  type DoneVerdict,
  type FailedVerdict,
  type PassedVerdict,
  type RunInput,
  type StretchVerdict,
  type TimedVerdict,
  turnKeyOf,
  type Verdict,
  WHOLE_STEP,
  type WorkRef,
} from '@forge/domain/flow';
import { CancellationScope, condition, patched, workflowInfo } from '@temporalio/workflow';
import { advance, attendTurn, timeOut, timeStoodStill } from './activities';
import type { Execution } from './execution';
import { inPool } from './pool';
import { type Clock, TIMED_OUT } from './timers';

/** With the largest fan-out, this stays below Temporal's 2,000 pending activities. */
const CALLS_AT_ONCE = 16;

/** Unwinds the workflow once Postgres says that the run is over. */
export class RunEnded extends Error {}

/** How a visit or item shares activities with those before and after it. */
export interface Stretch {
  /** The verdict of an activity that came here from an earlier one. */
  arrival?: TimedVerdict;
  /** Where the next activity may go on to. */
  offer?: () => Ahead[];
  /** That activity has answered. */
  settle?: (verdict: StretchVerdict) => void;
}

interface Attempt extends Stretch {
  execution: Execution;
  ref: WorkRef;
  clock: Clock;
  interrupted: () => boolean;
  fanOut?: (items: number[]) => Promise<void>;
  onCalls?: (calls: number[]) => void;
}

/**
 * Drives one attempt until it is done or has failed; undefined if it was interrupted first.
 * `advance` works from what is stored, so asking it again is always safe.
 */
export async function driveAttempt(
  attempt: Attempt,
): Promise<DoneVerdict | FailedVerdict | PassedVerdict | undefined> {
  const { execution, ref, clock, interrupted, arrival } = attempt;
  let verdict: StretchVerdict = arrival ?? { kind: 'again' };
  clock.spend(arrival?.workedMs);

  for (;;) {
    if (verdict.kind === 'ended') throw new RunEnded();
    if (verdict.kind === 'done' || verdict.kind === 'failed' || verdict.kind === 'passed') return verdict;
    if (interrupted()) return undefined;

    let next: StretchVerdict | typeof TIMED_OUT = { kind: 'again' };
    switch (verdict.kind) {
      case 'again':
        next = await clock.time((byTimer) =>
          advance(ref, byTimer ? {} : { timeMs: clock.remainingMs, ahead: attempt.offer?.() }),
        );
        if (next !== TIMED_OUT) attempt.settle?.(next);
        break;
      case 'outOfTime':
        next = TIMED_OUT;
        break;
      case 'wait':
        await execution.wait(verdict, interrupted);
        break;
      case 'calls':
        attempt.onCalls?.(verdict.calls);
        next = (await driveCalls(attempt, verdict.calls)) ?? next;
        break;
      case 'items':
        await attempt.fanOut?.(verdict.items);
        break;
      case 'turn':
        next = await attend(attempt);
        break;
      case 'child':
        next = await runChild(attempt, verdict.run);
        break;
    }
    verdict = next === TIMED_OUT ? await runOutOfTime(attempt) : next;
  }
}

/** The step's time-out covers the child, less the time that it waits for people or for a worker. */
function runChild(attempt: Attempt, child: RunInput): Promise<Verdict> {
  const { execution, ref, clock } = attempt;
  const loose = ref.item !== WHOLE_STEP && patched('loose-children');
  const work = (): Promise<Verdict> =>
    (loose ? execution.runLooseChild(child) : execution.runChild(child)).then(() => ({ kind: 'again' }));
  if (clock.remainingMs === undefined) return work();
  // An earlier execution, or a workflow that was lost, may have started it, and has then allowed for its waits so far.
  if (child.progress || (loose && workflowInfo().continuedFromExecutionRunId))
    return timeStoodStill(child.runId).then(({ waitedMs }) =>
      runAgainstClock(attempt, work, child.runId, waitedMs),
    );
  return runAgainstClock(attempt, work, child.runId, 0);
}

/** Likewise, from when a worker takes the turn up, and less the time that the runtime waits for permissions. */
async function attend(attempt: Attempt): Promise<Verdict> {
  const { ref, clock } = attempt;
  const work = (): Promise<Verdict> => attendTurn(ref);
  if (clock.remainingMs === undefined) return work();
  const { waitedMs } = await timeStoodStill(ref.runId);
  return runAgainstClock(
    attempt,
    work,
    ref.runId,
    waitedMs,
    patched('own-time-of-turn') ? turnKeyOf(ref) : undefined,
  );
}

/**
 * Runs `work` against the clock, which stands while `runId` waits, beyond the `beforeMs` that it had already. With
 * `startKey`, the clock starts at that wake-up.
 */
async function runAgainstClock(
  attempt: Attempt,
  work: () => Promise<Verdict>,
  runId: string,
  beforeMs: number,
  startKey?: string,
): Promise<Verdict> {
  const { clock, execution } = attempt;
  const scope = new CancellationScope();
  let ended = false;
  const finish = (): boolean => (ended = true);
  const working = scope.run(work);
  void working.then(finish, finish);
  if (startKey) await execution.wait({ key: startKey }, () => ended);

  const allowedMs = clock.remainingMs ?? 0;
  const due = Date.now() + allowedMs - beforeMs;
  for (let lookInMs = allowedMs; ;) {
    const inTime = await condition(() => ended, Math.max(1, Math.ceil(lookInMs)));
    const { waitedMs, waiting } = await timeStoodStill(runId);
    clock.remainingMs = due + waitedMs - Date.now();
    if (inTime) return working;
    if (!waiting && clock.remainingMs <= 0) return runOutOfTime(attempt).finally(() => scope.cancel());
    // Ever more rarely, so that a wait of months adds little to the history.
    lookInMs = waiting ? Math.max(clock.remainingMs, waitedMs / 10, 1000) : clock.remainingMs;
  }
}

function runOutOfTime({ clock, ref }: Attempt): Promise<Verdict> {
  // If the time-out raises a question instead of a failure, what follows the answer gets new time.
  clock.restart();
  return timeOut(ref);
}

/** Drives the calls of one round side by side. One failure interrupts those that are waiting. */
async function driveCalls(attempt: Attempt, calls: number[]): Promise<FailedVerdict | undefined> {
  const clocks: Clock[] = [];
  let failure: FailedVerdict | undefined;
  const interrupted = (): boolean => failure !== undefined || attempt.interrupted();

  await inPool(calls, CALLS_AT_ONCE, interrupted, async (call) => {
    const clock = attempt.clock.fork();
    clocks.push(clock);
    const result = await driveAttempt({
      execution: attempt.execution,
      ref: { ...attempt.ref, call },
      clock,
      interrupted,
    });
    if (result?.kind === 'failed') failure ??= result;
  });
  attempt.clock.join(clocks);
  return failure;
}
