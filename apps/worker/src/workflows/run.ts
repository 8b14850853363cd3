import {
  type Halt,
  nextPosition,
  type Position,
  positionAhead,
  type RunInput,
  stepsAhead,
  type TimedVerdict,
  WHOLE_STEP,
} from '@forge/domain/flow';
import { CancellationScope, continueAsNew, isCancellation, TemporalFailure } from '@temporalio/workflow';
import { haltRun } from './activities';
import { performStep } from './attempts';
import { Execution } from './execution';
import { RunEnded } from './drive';
import { TIMED_OUT, within } from './timers';
import { watchForSilence } from './watchdog';

/** The interpreter: one workflow for every run, whatever started it. */
export async function run(input: RunInput): Promise<void> {
  const { runId, deadline } = input;
  const halt = (why: Halt): Promise<unknown> => CancellationScope.nonCancellable(() => haltRun(runId, why));
  const execution = new Execution();
  if (input.watched) void watchForSilence(runId, execution);
  let rest: RunInput | Halt;
  try {
    const timeLeft = deadline === undefined ? undefined : deadline - Date.now();
    const result = await within(timeLeft, () => interpret(input, execution));
    rest = result === TIMED_OUT ? 'timeout' : result;
  } catch (error) {
    if (error instanceof RunEnded) return;
    // Anything else is a bug in this code. Temporal then holds the run until a fixed worker arrives.
    if (error instanceof TemporalFailure) await halt(isCancellation(error) ? 'cancelled' : 'internal');
    throw error;
  }
  if (typeof rest === 'string') await halt(rest);
  else await continueAsNew<typeof run>(rest);
}

/** Walks the steps. The step that ends the run throws RunEnded; otherwise this says how to go on. */
async function interpret(input: RunInput, execution: Execution): Promise<RunInput | Halt> {
  const { runId, outline } = input;
  let position: Position | undefined = input.position;
  let carried = input.progress;
  let arrival: TimedVerdict | undefined;

  while (position) {
    const step = outline.steps[position.step];
    if (!step) break;
    if (position.visit > outline.maxSteps) return 'stepLimit';

    const count = position.counts[position.step] ?? 1;
    const place = { runId, stepId: step.id, visit: position.visit, count, item: WHOLE_STEP };
    const ahead = stepsAhead(outline, position);
    const outcome = await performStep(execution, step, place, carried, { arrival, offer: () => ahead });
    if (outcome.kind === 'paused') return { ...input, position, progress: outcome.progress };

    const passed = outcome.kind === 'passed';
    position = passed
      ? positionAhead(outline, position, outcome.count)
      : nextPosition(outline, position, outcome.to);
    arrival = passed ? outcome.last : undefined;
    carried = undefined;
  }
  return 'internal';
}
