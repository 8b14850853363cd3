import { partsOf, type Runnable } from '../definitions/kinds';
import type { Notation, Part, Path } from '../definitions/parts';
import { flatSteps, partsOfStep, placeSteps, type Step } from '../definitions/steps';
import type { Mention } from '../values/cel/reads';
import { mentionsOf, rewrite, spellKey } from './mentions';
import { freshName } from './names';
import { withValue } from './paths';

/** A place in one step that names another. */
export interface StepLink {
  from: string;
  to: string;
  how: 'reads' | 'jumps';
  /** Within the step `from`. */
  path: Path;
}

function mentionedStep({ name, key }: Mention): string | undefined {
  return name === 'steps' || name === 'approvals' ? key : undefined;
}

function jumpedTo(part: Part): string | undefined {
  return part.is === 'target' && !part.orElse.includes(part.step) ? part.step : undefined;
}

export function linksFrom(step: Step): StepLink[] {
  return partsOfStep(step).flatMap((part): StepLink[] => {
    const link = { from: step.id, path: part.path };
    const to = jumpedTo(part);
    if (to !== undefined) return [{ ...link, to, how: 'jumps' }];
    const read = new Set(mentionsOf(part).flatMap((mention) => mentionedStep(mention) ?? []));
    return [...read].map((id) => ({ ...link, to: id, how: 'reads' }));
  });
}

/** Where steps outside it name this one. `steps` are the outermost. */
export function linksTo(steps: Step[], id: string): StepLink[] {
  const all = flatSteps({ steps });
  const own = new Set(flatSteps({ steps: all.filter((step) => step.id === id) }).map((step) => step.id));
  return all.flatMap(linksFrom).filter(({ from, to }) => to === id && !own.has(from));
}

/** An id that no step has or names, so that a new step never inherits what referred to a deleted one. */
export function freshStepId(steps: Step[], stem: string): string {
  const all = flatSteps({ steps });
  return freshName(stem, [...all.map(({ id }) => id), ...all.flatMap(linksFrom).map(({ to }) => to)]);
}

/** Every reference and jump follows. */
export function renameStep(edited: Runnable, from: string, to: string): Runnable {
  const parts = partsOf(edited);
  const place = placeSteps(edited).find(({ step }) => step.id === from);
  const paths = parts.filter((part) => jumpedTo(part) === from).map(({ path }) => path);
  return [...paths, ...(place ? [[...place.path, 'id']] : [])].reduce(
    (result, path) => withValue(result, path, to),
    rewrite(edited, parts, (mention) => (mentionedStep(mention) === from ? to : undefined)),
  );
}

/** Where the step reads or jumps to itself, so does the copy. The steps in it get ids that none of `others` has. */
export function copyOfStep(step: Step, id: string, others: Step[] = []): Step {
  let edited = renameStep({ kind: 'workflow', name: '', steps: [step] }, step.id, id);
  for (const inner of flatSteps({ steps: [step] }).slice(1)) {
    const isTaken = freshStepId(others, inner.id) !== inner.id;
    if (isTaken)
      edited = renameStep(edited, inner.id, freshStepId([...others, ...(edited.steps ?? [])], inner.id));
  }
  return edited.steps?.[0] ?? step;
}

/** References and jumps name ids, so they follow by themselves. `shiftsBetween` tells what does not. */
export function moveStep(steps: Step[], from: number, to: number): Step[] {
  return steps.toSpliced(from, 1).toSpliced(to, 0, ...steps.slice(from, from + 1));
}

/** Jumps to it go with it. Text that reads it is left for its author, and the validator points at it. */
export function deleteStep(steps: Step[], id: string): Step[] {
  return steps
    .filter((step) => step.id !== id)
    .map((step) => {
      const jumps = linksFrom(step).filter(({ to, how }) => to === id && how === 'jumps');
      const left = jumps.reduceRight(
        (result, { path }) => withValue(result, path[0] === 'goto' ? path.slice(0, 2) : path, undefined),
        step,
      );
      return left !== step && left.goto?.length === 0 ? withValue(left, ['goto'], undefined) : left;
    });
}

/** Makes a step read `source` by name wherever it read `previous`. */
export function pinPrevious(step: Step, source: string): Step {
  return rewrite(step, partsOfStep(step), ({ name }, language) =>
    name === 'previous' ? spellRead(['steps', source], language) : undefined,
  );
}

/** A path from the root of the scope, as CEL, code or the inside of a placeholder writes it. */
export function spellRead([name, ...keys]: string[], language: Notation): string {
  if (language === 'template') return (name === 'vars' ? keys : [name, ...keys]).join('.');

  return name + keys.map(spellKey).join('');
}
