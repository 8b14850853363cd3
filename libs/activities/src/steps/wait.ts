import { parseDuration, type StepOf } from '@forge/domain';
import { updateVisit } from '@forge/services';
import type { StepHandler } from './handler';

export const waitStep: StepHandler<StepOf<'wait'>, { wait: string }> = {
  prepare: (step) => ({ wait: step.wait }),

  perform(work, _step, { wait }) {
    const now = work.claimedAt.getTime();
    const wakeAt = work.visit.wakeAt ?? new Date(now + parseDuration(wait));
    if (wakeAt.getTime() <= now) return { kind: 'output', value: null };

    work.defer(async (tx) => {
      await updateVisit(tx, work.ref, { waitReason: 'timer', wakeAt });
      tx.reconsider(work.ref.runId);
    });
    return { kind: 'wait', forMs: wakeAt.getTime() - now };
  },
};
