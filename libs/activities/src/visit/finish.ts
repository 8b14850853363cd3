import { checkValue, type Json, type Scope, type Verdict } from '@forge/domain';
import { conclude } from '../work/conclude';
import { scopeOf } from '../work/scope';
import type { Work } from '../work/work';
import { chooseRoute } from './conditions';
import { prepareMemory } from './memory';
import { requireRecordedEnd } from './recorded';

/** Tests the conditions, then stores the output, the memory and, after the last step, the run's end at once. */
export async function finishVisit(work: Work, output: Json): Promise<Verdict> {
  checkValue(output, "The step's output");
  await requireRecordedEnd(work, output);
  const { stop, goto, memory, id } = work.step;
  if (work.isItem || !(stop ?? goto ?? memory)) {
    return work.commit((tx) => conclude(tx, work.plan, work.ref, { status: 'succeeded', output }));
  }

  const before = await scopeOf(work);
  const scope: Scope = { ...before, output, steps: { ...before.steps, [id]: output } };
  const route = await chooseRoute(work, scope);
  if (route.kind !== 'route') return route;
  const remember = await prepareMemory(work, scope);
  if (remember.kind !== 'write') return remember;

  const { conditions, to, runEnd } = route;
  return work.commit(async (tx) => {
    await remember.write(tx);
    return conclude(tx, work.plan, work.ref, { status: 'succeeded', output, conditions, to }, runEnd);
  });
}
