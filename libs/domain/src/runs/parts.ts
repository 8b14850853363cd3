import { type Runnable, stepsOf } from '../definitions/kinds';
import {
  approvalOf,
  type ApprovalOptions,
  flatSteps,
  holdersOf,
  listsIn,
  placeSteps,
  type Step,
} from '../definitions/steps';
import { withAdminsForComputed } from './computed-people';
import { maxStepsOf } from './outline-of';
import { usesOf } from './uses';

// A block, a branch and a run's clean-up are each a run of a part of the definition, on the ordinary interpreter.

/** The steps of a block, or of one branch, for one visit or item of the step that holds them. */
export interface InnerPart {
  kind: 'inner';
  stepId: string;
  branch?: string;
  /** Its step has `first`. */
  races?: boolean;
  visit: number;
  item: number;
}

/** After a run has ended: its undos, and then its `finally`. */
export interface CleanupPart {
  kind: 'cleanup';
  /** How many of its visits are for undoing. They come first. */
  undos: number;
  /** False for an undo that was asked for after the run's `finally`. */
  withFinally: boolean;
}

export type RunPart = InnerPart | CleanupPart;

/** `undo` takes a step back. `check` comes before it where nobody knows whether the step was carried out. */
type UndoRole = 'undo' | 'check';

/** No written id has a dot, so these clash with none. */
export function undoIdOf(stepId: string, role: UndoRole): string {
  return `${stepId}.${role}`;
}

export function readUndoId(id: string): { stepId: string; role: UndoRole | undefined } {
  const [stepId = '', role] = id.split('.');
  return { stepId, role: role as UndoRole | undefined };
}

const ITS_OUTPUT = {
  type: 'object',
  required: ['output'],
  properties: {
    output: {
      type: 'string',
      title: 'What it gave',
      description: 'As JSON or text. The undo reads this, for instance for the id of what was made.',
    },
  },
};

/** The question about a step, and its undo, as steps. The question's `output` is what the step sent, in words. */
function undoStepsOf(step: Step): Step[] {
  if (!step.undo) return [];
  const undo = { ...step.undo, id: undoIdOf(step.id, 'undo') } as Step;
  const { approvers, quorum, allowSelf, remindEvery } = approvalOf(undo) ?? approvalOf(step) ?? {};
  const message =
    `Nobody knows whether the step ${step.id} was carried out: {{output}}\n\n` +
    'If it was, approve, and it is undone. If it was not, reject, and nothing is sent.';
  const form = usesOf(undo).output ? { form: ITS_OUTPUT } : {};
  return [
    {
      id: undoIdOf(step.id, 'check'),
      approval: { message, ...form, approvers, quorum, allowSelf, remindEvery },
    },
    undo,
  ];
}

/** For an undo, which is performed outside the blocks around its step: their `eachCall` approvals, nearest first. */
export function eachCallOfUndo(runnable: Runnable, id: string): ApprovalOptions[] {
  const { stepId, role } = readUndoId(id);
  const place = role && placeSteps({ steps: stepsOf(runnable) }).find(({ step }) => step.id === stepId);
  if (!place) return [];
  return holdersOf(place)
    .flatMap(({ step }) => approvalOf(step) ?? [])
    .filter(({ eachCall }) => eachCall)
    .map(withAdminsForComputed);
}

const everyStep = new WeakMap<Runnable, Step[]>();

/** All that a run can perform: the steps at any depth, those of `finally`, and the undos. */
export function allStepsOf(runnable: Runnable): Step[] {
  const known = everyStep.get(runnable);
  if (known) return known;
  const written = flatSteps({ steps: stepsOf(runnable), finally: runnable.finally });
  const all = [...written, ...written.flatMap(undoStepsOf)];
  everyStep.set(runnable, all);
  return all;
}

/** The names of the agents that perform its steps. */
export function performersOf(runnable: Runnable): string[] {
  return allStepsOf(runnable).flatMap((step) => ('agent' in step && step.agent ? step.agent : []));
}

export function hasCleanup(runnable: Runnable): boolean {
  return Boolean(runnable.finally?.length) || allStepsOf(runnable).some(({ undo }) => undo);
}

/** Undefined if the definition has no such block or branch. */
export function innerStepsOf(
  runnable: Runnable,
  { stepId, branch }: Pick<InnerPart, 'stepId' | 'branch'>,
): Step[] | undefined {
  const holder = allStepsOf(runnable).find(({ id }) => id === stepId);
  return holder && listsIn(holder).find((list) => list.branch === branch)?.steps;
}

const narrowed = new WeakSet<Runnable>();

/** The definition with only the steps that a run of this part performs. One that is narrowed already stays as it is. */
export function asPart(runnable: Runnable, part: RunPart | null): Runnable {
  if (!part || narrowed.has(runnable)) return runnable;
  const { finally: final = [], limits: { timeout, ...limits } = {}, ...rest } = runnable;
  let steps: Step[];
  if (part.kind === 'inner') {
    steps = innerStepsOf(runnable, part) ?? [];
  } else {
    const undoing = allStepsOf(runnable).filter(({ id }) => readUndoId(id).role);
    steps = [...undoing, ...(part.withFinally ? final : [])];
    limits.maxSteps = part.undos + maxStepsOf(final, limits);
  }
  const definition = { ...rest, limits, steps };
  narrowed.add(definition);
  return definition;
}
