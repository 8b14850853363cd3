import {
  endlessLoops,
  isRunnable,
  missingFields,
  type Problem,
  problemAt,
  type Runnable,
} from '@forge/domain';
import { keyOf, nameOf } from './catalogue';
import { isWrite, type PlanItem } from './change';
import { labelOf } from './find';
import type { DefinitionHandler, Planning } from './handlers';
import { findUsers, type Referrer } from './usage';

/** What cannot work is refused where it is being written. An old export must still open, and old files still apply. */
export function severityOfFlaw({ mode }: Planning, item: PlanItem): Problem['severity'] {
  return mode === 'apply' && isWrite(item) ? 'error' : 'warning';
}

/** The latest versions that use an item, each as it will be after these changes. */
export async function usersAfter({ manager, ctx, changes }: Planning, item: PlanItem): Promise<Referrer[]> {
  const planned = new Map(
    [...changes.values()].map(({ definition }) => [keyOf(nameOf(definition)), definition]),
  );
  return (await findUsers(manager, ctx.actor, nameOf(item)))
    .filter(({ latest }) => latest)
    .map((user) => ({ ...user, document: planned.get(keyOf(nameOf(user.document))) ?? user.document }));
}

function ownFlaws(planning: Planning): Problem[] {
  return [...planning.changes].flatMap(([source, { definition, item }]) => {
    const flaws = isRunnable(definition) ? [...missingFields(definition), ...endlessLoops(definition)] : [];
    return flaws.map((flaw) =>
      problemAt(source, {
        ...flaw,
        severity: flaw.severity === 'error' ? severityOfFlaw(planning, item) : 'warning',
      }),
    );
  });
}

/** Only a warning, since a caller and its callee are edited one after the other. */
async function strandedCallers(planning: Planning): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [source, { definition, row, item }] of planning.changes) {
    const before = row && planning.catalogue.document(row);
    if (item.action !== 'update' || !isRunnable(definition) || !before || !isRunnable(before)) continue;
    if (JSON.stringify(before.steps?.at(-1)) === JSON.stringify(definition.steps?.at(-1))) continue;
    for (const { document: caller, visible } of await usersAfter(planning, item)) {
      if (!isRunnable(caller)) continue;
      const missedIn = (callee: Runnable): string[] =>
        missingFields(caller, new Map([[item.name, callee]])).map(({ message }) => message);
      const known = missedIn(before);
      const missed = missedIn(definition).find((message) => !known.includes(message));
      if (!missed) continue;
      const message = visible
        ? `${labelOf(caller)} reads this one's output, and needs a change too: ${missed}`
        : 'something that is not shared with you reads a field that this output no longer has';
      problems.push(problemAt(source, { severity: 'warning', path: ['steps'], message }));
    }
  }
  return problems;
}

/** Steps that are valid, and would fail when they run. */
export const flawedSteps: DefinitionHandler = {
  check: async (planning) => [...ownFlaws(planning), ...(await strandedCallers(planning))],
};
