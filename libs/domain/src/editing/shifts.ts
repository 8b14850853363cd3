import { flatSteps, type HasSteps, partsOfStep, type Step, stepListsOf } from '../definitions/steps';
import { mentionsOf } from './mentions';
import { linksFrom } from './steps';

/** A way in which a step means something else, though nothing in it was edited. */
export interface Shift {
  step: string;
  /** It numbers the steps as they are afterwards. */
  message: string;
  /** The step that its `previous` used to be, for `pinPrevious`. */
  pin?: string;
}

/** Stands for the start of a list of steps, and is no legal id. */
const START = '';

function fallsThrough({ if: condition, stop, goto = [] }: Step): boolean {
  return (
    condition !== undefined ||
    [...(stop ? [stop] : []), ...goto].every((exit) => 'if' in exit || 'when' in exit)
  );
}

class Flow {
  readonly numbers: Map<string, number>;
  /** The step that runs straight into each, where one does. */
  readonly above = new Map<string, string>();
  readonly reached = new Set([START]);
  private readonly next = new Map<string, string[]>();

  constructor(definition: HasSteps<Step>) {
    this.numbers = new Map(flatSteps(definition).map(({ id }, index) => [id, index + 1]));
    for (const { steps } of stepListsOf(definition)) this.addList(steps);
    for (const id of this.reached) for (const to of this.next.get(id) ?? []) this.reached.add(to);
  }

  private addList(steps: Step[]): void {
    for (const step of steps) {
      const jumps = linksFrom(step).filter(({ how }) => how === 'jumps');
      this.next.set(
        step.id,
        jumps.map(({ to }) => to),
      );
    }
    steps.forEach(({ id }, index) => {
      const prior = steps[index - 1];
      if (prior && !fallsThrough(prior)) return;
      const from = prior?.id ?? START;
      this.above.set(id, from);
      this.next.set(from, [...(this.next.get(from) ?? []), id]);
    });
  }

  isJumpedTo(id: string): boolean {
    return [...this.next].some(([from, targets]) => from !== this.above.get(id) && targets.includes(id));
  }

  /** Undefined if either is missing. */
  comesFirst(a: string, b: string): boolean | undefined {
    const [first, second] = [this.numbers.get(a), this.numbers.get(b)];
    return first && second ? first < second : undefined;
  }
}

function shiftsOf(step: Step, was: Flow, now: Flow): Shift[] {
  const { id } = step;
  const name = (other: string): string => `step ${now.numbers.get(other)}`;
  const shift = (words: string, pin?: string): Shift => ({
    step: id,
    message: `Step ${now.numbers.get(id)} ${words}`,
    ...(pin && { pin }),
  });
  const existed = was.numbers.has(id);
  if (!now.reached.has(id)) {
    return was.reached.has(id) || !existed ? [shift('never runs now: no step leads to it.')] : [];
  }
  if (!existed) return [];

  const shifts: Shift[] = [];
  const [from, to] = [was.above.get(id), now.above.get(id)];
  if (from === undefined && to !== undefined) {
    shifts.push(
      shift(`ran only after a jump to it. Now it also runs ${to ? `after ${name(to)}` : 'first'}.`),
    );
  }
  if (from !== undefined && to === undefined) shifts.push(shift('now runs only after a jump to it.'));
  const readsPrevious = partsOfStep(step).some((part) => mentionsOf(part).some((m) => m.name === 'previous'));
  if (readsPrevious && from !== undefined && from !== to) {
    const pin = now.comesFirst(from, id) && !was.isJumpedTo(id) ? from : undefined;
    const words =
      to === START ? 'but now comes first' : `which is now ${to ? name(to) : 'the one that jumps to it'}`;
    shifts.push(shift(`reads the previous step’s output, ${words}.`, pin));
  }
  for (const link of linksFrom(step)) {
    const [before, after] = [was.comesFirst(link.to, id), now.comesFirst(link.to, id)];
    if (before === undefined || after === undefined || before === after) continue;
    if (link.how === 'jumps') {
      shifts.push(
        shift(
          `now jumps ${after ? 'back' : 'ahead'} to ${name(link.to)}, so it ${after ? 'can loop' : 'no longer loops'}.`,
        ),
      );
    } else if (before) {
      shifts.push(shift(`reads ${name(link.to)}, which now comes later and is empty until it has run.`));
    }
  }
  return [...new Map(shifts.map((each) => [each.message, each])).values()];
}

/** What adding, moving or deleting steps has changed besides their order. */
export function shiftsBetween(before: HasSteps<Step>, after: HasSteps<Step>): Shift[] {
  const [was, now] = [new Flow(before), new Flow(after)];
  return flatSteps(after).flatMap((step) => shiftsOf(step, was, now));
}
