import {
  type Leeway,
  STRETCH_MS,
  type StretchVerdict,
  type TimedVerdict,
  type Verdict,
  type WorkRef,
} from '@forge/domain';
import { deadlineOf } from '@forge/services/journal';
import type { RunActivity } from '../harness';
import { NotForStretch } from '../work/claim';
import { answerEarly } from '../work/early-answer';

type Advance = (activity: RunActivity, ref: WorkRef) => Promise<Verdict>;

/**
 * Advances one step or item, and then those ahead of it, each with its own claim and commits. Anything but a plain
 * success goes back to the workflow.
 */
export async function advanceStretch(
  activity: RunActivity,
  ref: WorkRef,
  { timeMs, ahead = [] }: Leeway,
  advance: Advance,
): Promise<StretchVerdict> {
  const { plan, signal, draining } = activity;
  const until = Math.min(Date.now() + STRETCH_MS, deadlineOf(plan.run, plan.definition) ?? Infinity);
  const following = { ...activity, follows: true };
  let last = await timed(activity, timeMs, 0, () => advance(activity, ref));
  let count = 0;

  for (const { timeMs, ...place } of ahead) {
    const isStraight = last.kind === 'done' && last.succeeded && last.to === undefined;
    if (!isStraight || Date.now() >= until || signal.aborted || draining.aborted) break;
    try {
      last = await timed(activity, timeMs, count + 1, () =>
        advance(following, { ...ref, ...place, attempt: 1 }),
      );
      count += 1;
    } catch (error) {
      if (error instanceof NotForStretch) break;
      throw error;
    }
  }
  return verdictAfter(count, last);
}

function verdictAfter(count: number, last: TimedVerdict): StretchVerdict {
  return count === 0 ? last : { kind: 'passed', count, last };
}

/** When its time is up the workflow is told at once, and the work is left to end: a late answer to a call is kept. */
async function timed(
  { platform }: RunActivity,
  timeMs: number | undefined,
  count: number,
  work: () => Promise<Verdict>,
): Promise<TimedVerdict> {
  const startedAt = performance.now();
  const outOfTime = { kind: 'outOfTime', workedMs: timeMs } as const;
  const answer =
    timeMs === undefined ? undefined : answerEarly(platform, timeMs, verdictAfter(count, outOfTime));
  try {
    const verdict = await work();
    return answer?.isDue ? outOfTime : { ...verdict, workedMs: Math.round(performance.now() - startedAt) };
  } finally {
    answer?.withdraw();
  }
}
