import { approvalOf, listsIn, rulesOfStep, type Step, stepKind } from '../definitions/steps';
import { canonicalJson, type Json } from '../values/json';
import { allStepsOf } from './parts';
import { usesOf } from './uses';

/** A visit that a retry takes over. */
export interface ReusedVisit {
  stepId: string;
  /** Where it went, when that was not the next step in order. */
  nextStepId: string | null;
  status?: string;
}

/** What decides which fields a step's output, and its approval's answer, have. */
function shapeOf(step: Step): unknown {
  const rules = rulesOfStep(step);
  return {
    kind: stepKind(step),
    fansOut: step.each !== undefined,
    form: approvalOf(step)?.form,
    schema: rules?.outputSchema?.(step),
    fields: rules?.outputFields?.(step)?.toSorted(),
    target: rules?.target?.(step),
    inner: listsIn(step).map(({ steps }) => steps.slice(-1).map(shapeOf)),
  };
}

/** What decides whether a run gets past a step. */
function guardsOf(step: Step): unknown {
  const asks = approvalOf(step);
  const askedOf = asks && [asks.approvers ?? null, asks.quorum ?? 1, asks.allowSelf ?? true];
  const inner = listsIn(step).map(({ branch, steps }) => [
    branch ?? null,
    steps.map((each) => [each.id, guardsOf(each)]),
  ]);
  return { if: step.if, stop: step.stop, goto: step.goto, askedOf, inner };
}

function differ(a: unknown, b: unknown): boolean {
  return canonicalJson(a as Json) !== canonicalJson(b as Json);
}

function mayBeRead(id: string, steps: Step[]): boolean {
  return allStepsOf({ kind: 'workflow', name: '', steps })
    .map(usesOf)
    .some((uses) => uses.steps === 'all' || uses.steps.includes(id) || uses.previous || uses.approvals);
}

/**
 * Why a run of the `current` steps cannot take over these visits of the `former` ones and go on at `from`, or end. It can if it
 * would have come the same way, past the same guards, and finds the outputs in the shape that it expects. A trusted version
 * takes from an untrusted one only what the very same steps gave.
 */
export function whyNotReusable(
  former: Step[],
  current: Step[],
  reused: ReusedVisit[],
  from: string | undefined,
  { gainsTrust = false, reusesItems = false }: { gainsTrust?: boolean; reusesItems?: boolean } = {},
): string | undefined {
  const way = [...reused.map(({ stepId }) => stepId), ...(from === undefined ? [] : [from])];
  const gone = way.find((id) => !current.some((step) => step.id === id));
  if (gone !== undefined) return `It has no step ${gone}, which was renamed or removed.`;
  if (current[0]?.id !== way[0])
    return `It starts with the step ${current[0]?.id}, which this run did not start with.`;

  for (const [index, { stepId, nextStepId }] of reused.entries()) {
    const place = current.findIndex(({ id }) => id === stepId);
    const [before, now] = [former.find(({ id }) => id === stepId), current[place]];
    if (!before || !now) continue;
    const next = nextStepId ?? current[place + 1]?.id;
    if (next !== way[index + 1])
      return `After ${stepId} it goes on to ${next ?? 'its end'}, where this run went on to ${way[index + 1] ?? 'its end'}.`;
    if (differ(guardsOf(before), guardsOf(now)))
      return `The step ${stepId} has another stop, goto or approval, or another \`if\` or other steps in it, which this run did not go through.`;
    if (differ(shapeOf(before), shapeOf(now)) && mayBeRead(stepId, current))
      return `The step ${stepId} gives another kind of output than it gave in this run.`;
    if (gainsTrust && differ(before, now))
      return `It is trusted, and this run did another, untrusted version of the step ${stepId}.`;
  }
  return reusesItems && from !== undefined ? whyNotItems(former, current, from, gainsTrust) : undefined;
}

/** Finished items are known by their values, so with another list they would be done again. */
function whyNotItems(former: Step[], current: Step[], from: string, gainsTrust: boolean): string | undefined {
  const [before, now] = [former, current].map((steps) => steps.find(({ id }) => id === from));
  if (!before || !now) return undefined;
  if (differ([before.each, shapeOf(before)], [now.each ?? null, shapeOf(now)]))
    return `Some items of ${from} are done, and it now has another \`each\` or gives another kind of output.`;
  if (gainsTrust && differ(before, now))
    return `It is trusted, and this run did items of another, untrusted version of the step ${from}.`;
  return undefined;
}
