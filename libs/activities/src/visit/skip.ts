import { holds, type Verdict } from '@forge/domain';
import { conclude } from '../work/conclude';
import { scopeOf } from '../work/scope';
import { undoingOf } from '../work/undoing';
import type { Work } from '../work/work';

/** Closes a visit whose `if` is false, or an undo with nothing to take back. Undefined if the step is to be done. */
export async function skipVisit(work: Work): Promise<Verdict | undefined> {
  const { plan, ref, step } = work;
  // Once it has been filled in, it has been tested.
  if (work.isItem || work.visit.input) return undefined;
  const undoing = await undoingOf(work);
  if (undoing?.isDue === false) return work.commit((tx) => conclude(tx, plan, ref, { status: 'skipped' }));

  const condition = step.if;
  if (condition === undefined || holds(condition, await scopeOf(work))) return undefined;
  return work.commit((tx) =>
    conclude(tx, plan, ref, { status: 'skipped', conditions: [{ kind: 'if', condition, held: false }] }),
  );
}
