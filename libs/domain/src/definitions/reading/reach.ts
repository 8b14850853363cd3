import type { Unchecked } from '../parts';
import { canRead, holdersOf, type PlacedStep, type Step } from '../steps';

export type Place = PlacedStep<Unchecked<Step>>;

const isAt = (a: Place, b: Place): boolean => a.path.join('/') === b.path.join('/');

/** Why one step cannot read another's output or approval, if it cannot. */
export function whyUnreadable(reader: Place, source: Place): string | undefined {
  if (canRead(reader, source)) return undefined;
  const { id } = source.step;
  // The outermost step around the source that hides it, and the step directly within that.
  const way = [source, ...holdersOf(source)];
  const inner = way.findLast((place) => !canRead(reader, place));
  const holder = inner?.list.holder;
  if (!holder) return `"${id}" is a step of "finally", which runs after all the others`;

  const { branch } = inner.list;
  if (branch !== undefined && holdersOf(reader).some((place) => isAt(place, holder)))
    return `"${id}" is in the branch "${branch}", which runs at the same time as this one: read it after "${holder.step.id}"`;
  const output = [
    'steps',
    holder.step.id,
    ...(branch === undefined || 'each' in holder.step ? [] : [branch]),
  ];
  return `"${id}" is inside "${holder.step.id}", whose last step's output is all that other steps can read: write ${output.join('.')}`;
}

/** Why one step cannot jump to another, if it cannot. */
export function whyUnreachable(from: Place, to: Place): string | undefined {
  if (from.list.path.join('/') === to.list.path.join('/')) return undefined;
  const { holder, branch, path } = from.list;
  if (!holder && path[0] === 'steps') {
    const outermost = holdersOf(to).at(-1);
    return to.path[0] === 'finally'
      ? `"${to.step.id}" is a step of "finally", which no jump leads into`
      : `"${to.step.id}" is inside "${outermost?.step.id}", which no jump leads into: go to that step`;
  }
  const own =
    branch !== undefined ? `the branch "${branch}"` : holder ? `the block "${holder.step.id}"` : '"finally"';
  return `a jump stays within ${own}, and "${to.step.id}" is not one of its steps`;
}
