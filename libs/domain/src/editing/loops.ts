import type { Runnable } from '../definitions/kinds';
import type { Finding } from '../definitions/parts';
import { flatSteps, type Jump, type Step, type StepList, stepListsOf } from '../definitions/steps';

const alwaysApplies = (jump: Jump): boolean =>
  jump.when === undefined && (jump.if ?? 'true').trim() === 'true';

/** It can end the run, or it holds each round back until a person, an event or a time has come. */
const breaksOff = (step: Step): boolean =>
  flatSteps({ steps: [step] }).some((each) => Boolean(each.stop ?? each.approval) || 'wait' in each);

/** The gotos that close a loop which nothing leaves, so that it runs flat out until the limit of steps fails the run. */
export function endlessLoops(definition: Runnable): Finding[] {
  return stepListsOf(definition).flatMap((list) => endlessIn(list, definition));
}

function endlessIn({ steps, path }: StepList<Step>, { limits }: Runnable): Finding[] {
  const places = new Map(steps.map(({ id }, index) => [id, index]));
  const exits = steps.map(({ if: condition, goto = [], onError }, index) => {
    const last = goto.findIndex(alwaysApplies);
    const targets = [...goto.slice(0, last < 0 ? undefined : last + 1).map(({ to }) => to), onError];
    const next = targets.flatMap((id) => places.get(id ?? '') ?? []);
    return { last, next: last < 0 || condition !== undefined ? [...next, index + 1] : next };
  });

  const leaving = new Set([steps.length, ...steps.flatMap((step, index) => (breaksOff(step) ? index : []))]);
  for (const reached of leaving)
    for (const [index, { next }] of exits.entries()) if (next.includes(reached)) leaving.add(index);

  return exits.flatMap(({ last }, index): Finding[] => {
    const to = steps[index]?.goto?.[last]?.to ?? '';
    const target = places.get(to) ?? Infinity;
    if (leaving.has(index) || target > index) return [];
    const where = target === index ? 'to its own step' : `back to "${to}"`;
    return [
      {
        // Whoever has set the limit may mean to reach it.
        severity: limits?.maxSteps === undefined ? 'error' : 'warning',
        path: [...path, index, 'goto', last, 'to'],
        message: `this always jumps ${where}, and nothing leaves the loop: give it a condition, or choose another step`,
      },
    ];
  });
}
