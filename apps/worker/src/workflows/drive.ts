import type { DoneVerdict, FailedVerdict, RunInput, Verdict, WorkRef } from '@forge/domain/flow';
import { CancellationScope, condition } from '@temporalio/workflow';
import { advance, attendTurn, timeOut, timeWithPeople } from './activities';
import type { Execution } from './execution';
import { inPool } from './pool';
import { type Clock, TIMED_OUT } from './timers';

/** With the largest fan-out, this stays below Temporal's 2,000 pending activities. */
const CALLS_AT_ONCE = 16;

/** Unwinds the workflow once Postgres says that the run is over. */
export class RunEnded extends Error {}

export interface Attempt {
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
export async function driveAttempt(attempt: Attempt): Promise<DoneVerdict | FailedVerdict | undefined> {
  const { execution, ref, clock, interrupted } = attempt;
  let verdict: Verdict = { kind: 'again' };

  for (;;) {
    if (verdict.kind === 'ended') throw new RunEnded();
    if (verdict.kind === 'done' || verdict.kind === 'failed') return verdict;
    if (interrupted()) return undefined;

    let next: Verdict | typeof TIMED_OUT = { kind: 'again' };
    switch (verdict.kind) {
      case 'again':
        next = await clock.time(() => advance(ref));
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

/** The step's time-out covers the child, less the time that it and its own children wait for people. */
function runChild(attempt: Attempt, child: RunInput): Promise<Verdict> {
  const work = (): Promise<Verdict> => attempt.execution.runChild(child).then(() => ({ kind: 'again' }));
  return attempt.clock.remainingMs === undefined ? work() : runAgainstClock(attempt, work, child.runId, 0);
}

/** Likewise, less the time that the runtime waits for permissions. */
async function attend(attempt: Attempt): Promise<Verdict> {
  const { ref, clock } = attempt;
  const work = (): Promise<Verdict> => attendTurn(ref);
  if (clock.remainingMs === undefined) return work();
  return runAgainstClock(attempt, work, ref.runId, (await timeWithPeople(ref.runId)).waitedMs);
}

/** Runs `work` against the clock, which stands while `runId` waits for people, beyond the `beforeMs` that it had already. */
async function runAgainstClock(
  attempt: Attempt,
  work: () => Promise<Verdict>,
  runId: string,
  beforeMs: number,
): Promise<Verdict> {
  const { clock } = attempt;
  const allowedMs = clock.remainingMs ?? 0;
  const due = Date.now() + allowedMs - beforeMs;
  const scope = new CancellationScope();
  let ended = false;
  const finish = (): boolean => (ended = true);
  const working = scope.run(work);
  void working.then(finish, finish);

  for (let lookInMs = allowedMs; ;) {
    const inTime = await condition(() => ended, Math.max(1, Math.ceil(lookInMs)));
    const { waitedMs, waiting } = await timeWithPeople(runId);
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
