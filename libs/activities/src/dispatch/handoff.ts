import { briefAsText, type IssueBrief, type Verdict, type WorkRef } from '@forge/domain';
import { HANDOFF_WAKE_KEY, readHolder } from '@forge/services';
import { storeInput, updateVisit } from '@forge/services/journal';
import { performOwnCall } from '../calls/own-call';
import type { RunActivity } from '../harness';
import { attempt } from '../work/attempt';
import { describeDelivery } from './webhook';

/** The one step of an issue that is worked on outside Forge: post it or offer it, then wait. A report ends the run. */
export function advanceHandoff(activity: RunActivity, ref: WorkRef): Promise<Verdict> {
  return attempt(activity, ref, async (work) => {
    const { id, input, dispatchPath } = work.plan.run;
    if (!work.visit.input)
      work.defer((tx) => storeInput(tx, ref, { prompt: briefAsText(input as IssueBrief) }));

    // A receiver that has reported has it, whatever it answered.
    if (dispatchPath === 'webhook' && !(await readHolder(work.db, id))) {
      const delivery = await performOwnCall(work, () => describeDelivery(work));
      if (delivery.kind !== 'output') return delivery;
    }

    return work.commit(async (tx) => {
      const unclaimed = dispatchPath === 'claim' && !(await readHolder(tx.manager, id));
      await updateVisit(tx, ref, { waitReason: unclaimed ? 'claim' : 'report', error: null });
      tx.reconsider(id);
      return { kind: 'wait', key: HANDOFF_WAKE_KEY };
    });
  });
}
