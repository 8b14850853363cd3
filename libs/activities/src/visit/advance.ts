import type { Preview, Verdict, WorkRef } from '@forge/domain';
import { storeInput } from '@forge/services/journal';
import { stubOfStep } from '../calls/stubs';
import { requireModels } from '../completions/models';
import type { RunActivity } from '../harness';
import { attemptStep } from '../work/attempt';
import { scopeOf } from '../work/scope';
import { handlerOf } from '../work/step-handler';
import type { Work } from '../work/work';
import { gatherItems, prepareItems } from './fan-out';
import { finishVisit } from './finish';
import { stayWithinRecord } from './recorded';
import { skipVisit } from './skip';
import { passApproval } from './step-approval';

/** Fills the step in, gets it approved, performs it and finishes it, skipping whatever is already stored. */
export function advanceVisit(activity: RunActivity, ref: WorkRef): Promise<Verdict> {
  return attemptStep(activity, ref, async (work) => {
    // Better to fail before the first step than after the ones that need no model.
    const { position, part } = work.plan.run;
    if (ref.visit === position.visit && !part && !work.isItem && !work.visit.input) requireModels(work);

    const skipped = (await stayWithinRecord(work)) ?? (await skipVisit(work));
    if (skipped) return skipped;

    const fansOut = work.step.each !== undefined && !work.isItem;
    const input = work.visit.input ?? (await prepare(work, fansOut));

    const approval = work.isItem ? undefined : await passApproval(work, input, fansOut);
    if (approval?.kind === 'wait') return approval;

    const stub = fansOut ? undefined : stubOfStep(work);
    if (stub !== undefined) return finishVisit(work, stub);

    const result = fansOut
      ? await gatherItems(work)
      : await handlerOf(work.step).perform(work, work.step, input, approval);
    return result.kind === 'output' ? finishVisit(work, result.value) : result;
  });
}

async function prepare(work: Work, fansOut: boolean): Promise<Preview> {
  const names = await scopeOf(work);
  if (fansOut) await prepareItems(work, names);
  const input = fansOut ? {} : handlerOf(work.step).prepare(work.step, names, work.plan);
  work.defer((tx) => storeInput(tx, work.ref, input));
  return input;
}
