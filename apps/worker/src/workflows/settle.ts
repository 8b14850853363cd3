import type { DoneVerdict, FailedVerdict, RunInput, Verdict, WorkRef } from '@forge/domain/flow';
import { advance, timeOut } from './activities';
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
  /** Called when the model has answered, which shows that earlier faults have passed. */
  onTurn?: () => void;
}

/**
 * Drives one attempt until it is done or has failed; undefined if it was interrupted first.
 * `advance` works from what is stored, so asking it again is always safe.
 */
export async function settle(attempt: Attempt): Promise<DoneVerdict | FailedVerdict | undefined> {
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
        attempt.onTurn?.();
        next = (await settleCalls(attempt, verdict.calls)) ?? next;
        break;
      case 'items':
        await attempt.fanOut?.(verdict.items);
        break;
      case 'child':
        next = await runChild(attempt, verdict.run);
        break;
    }
    verdict = next === TIMED_OUT ? await runOutOfTime(attempt) : next;
  }
}

function runChild({ execution, clock }: Attempt, child: RunInput): Promise<Verdict | typeof TIMED_OUT> {
  return clock.time(async (): Promise<Verdict> => {
    await execution.runChild(child);
    return { kind: 'again' };
  });
}

function runOutOfTime({ clock, ref }: Attempt): Promise<Verdict> {
  // If the time-out raises a question instead of a failure, what follows the answer gets new time.
  clock.restart();
  return timeOut(ref);
}

/** Settles the calls of one model turn side by side. One failure interrupts those that are waiting. */
async function settleCalls(attempt: Attempt, calls: number[]): Promise<FailedVerdict | undefined> {
  const clocks: Clock[] = [];
  let failure: FailedVerdict | undefined;
  const interrupted = (): boolean => failure !== undefined || attempt.interrupted();

  await inPool(calls, CALLS_AT_ONCE, interrupted, async (call) => {
    const clock = attempt.clock.fork();
    clocks.push(clock);
    const result = await settle({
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
