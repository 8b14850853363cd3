import {
  allStepsOf,
  type ApprovalOptions,
  asEachCall,
  asGiven,
  type Changes,
  findChanges,
  flatSteps,
  ForgeError,
  isBranch,
  isCheckpoint,
  type Json,
  type JsonObject,
  namesOfChanges,
  parseJsonText,
  readsChange,
  resolveVariables,
  type Runnable,
  type Step,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Run } from '../journal/entities';
import { requireValue } from '../runs/compose';
import type { RetryPoint } from '../runs/retry-point';
import { findSideEffects } from '../runs/reuse';
import { findKept, goBack, type Kept } from './kept';
import type { RetryRequest, Source } from './source';

/** How a retry goes: with which values, and from where. */
export interface Course {
  values: { vars: JsonObject; input: Json };
  /** The names of the values that differ from the run's. */
  corrected: string[];
  point: RetryPoint;
  /** What it could repeat is counted from here. */
  riskPoint: RetryPoint;
  /** The approvers of the checkpoints that it keeps, though they were passed with other values. */
  eachCall: ApprovalOptions[] | null;
  /** Why it goes this way, for the person. */
  notes: string[];
}

const COUNTED: Record<Kept['extent'], (field: string) => boolean> = {
  whole: () => true,
  skipped: (field) => field === 'if',
  items: (field) => field !== 'each',
};

const isPassedCheckpoint = ({ step, extent }: Kept): boolean => extent === 'whole' && isCheckpoint(step);

function valuesOf(
  run: Run,
  definition: Runnable,
  request: RetryRequest,
): Course['values'] & { changes: Changes } {
  const vars = { ...asGiven(definition.variables, run.vars), ...request.vars };
  // An input that was a JSON value stays one, though a command line and a form can only send text.
  const typed =
    typeof request.input === 'string' && isBranch(run.input) ? parseJsonText(request.input) : undefined;
  const input = typed ?? request.input ?? run.input;
  const given = Object.keys(request.vars ?? {});
  requireValue(request.vars ?? {}, 'vars');
  requireValue(input, 'input');
  const resolved = given.length > 0 ? resolveVariables(definition.variables, vars) : {};
  const changes = findChanges(run, { vars: resolved, input }, given);
  if (changes.input && (run.conversationId ?? run.prelude ?? run.issueId)) {
    const message = run.issueId
      ? "This run's input is its issue. Edit the issue, and assign it again."
      : "This run's input is a message in a conversation. Send a new message instead.";
    throw new ForgeError('BAD_INPUT', message, { field: 'input' });
  }
  return { vars, input, changes };
}

/** `definition` is the version that the retry is to use. */
export async function findCourse(
  manager: EntityManager,
  { run, pinned, point: asked }: Source,
  definition: Runnable,
  request: RetryRequest,
): Promise<Course> {
  const { changes, ...values } = valuesOf(run, definition, request);
  const corrected = namesOfChanges(changes);
  const retried = { manager, run, definition: pinned.byId(run.definitionId) };
  if (corrected.length === 0) {
    const stillAsks = run.eachCall && (await findKept(retried, asked)).some(isPassedCheckpoint);
    return {
      values,
      corrected,
      point: asked,
      riskPoint: asked,
      eachCall: stillAsks ? run.eachCall : null,
      notes: [],
    };
  }

  const reads = ({ id }: Step, isCounted: (field: string) => boolean): boolean =>
    [retried.definition, definition].some((version) =>
      allStepsOf(version).some((step) => step.id === id && readsChange(version, step, changes, isCounted)),
    );
  const sound = await goBack(retried, asked, ({ step, extent }) => reads(step, COUNTED[extent]));

  // Items are known by their values, and nobody can say yet which of those the new list has.
  const riskFrom = (point: RetryPoint): RetryPoint => {
    const steps = allStepsOf(retried.definition).filter(({ id }) => id === point.stepId);
    const isListChanged = flatSteps({ steps }).some((step) => reads(step, (field) => field === 'each'));
    return isListChanged ? { ...point, resumesFrom: null } : point;
  };
  const countRepeats = async (point: RetryPoint): Promise<number> =>
    (await findSideEffects(manager, run, riskFrom(point))).length;

  // A checkpoint is passed again, unless getting back to it would repeat a side effect.
  const checked = await goBack(retried, sound.point, isPassedCheckpoint);
  const asksAgain =
    checked.spoilt && (await countRepeats(checked.point)) <= (await countRepeats(sound.point));
  const { point } = asksAgain ? checked : sound;
  const checkpoints = new Set(
    (await findKept(retried, point)).filter(isPassedCheckpoint).map(({ step }) => step),
  );

  const notes = [
    ...(sound.spoilt
      ? [`The step ${sound.spoilt.id} used a value that has changed, so it is done again.`]
      : []),
    ...(asksAgain
      ? [`The approval at ${checked.spoilt?.id} was for the old values, so it is asked again.`]
      : []),
  ];
  if (point.visit < asked.visit && (request.from ?? request.fromVisit ?? null) !== null) {
    throw new ForgeError('BAD_INPUT', `${notes.join(' ')} Retry from ${point.stepId} or an earlier step.`, {
      field: 'from',
    });
  }
  for (const { id } of checkpoints)
    notes.push(
      `The approval at ${id} was for the old values, so its approvers are asked about each call that changes something.`,
    );
  const eachCall = checkpoints.size > 0 ? [...checkpoints].map(asEachCall) : null;
  return { values, corrected, point, riskPoint: riskFrom(point), eachCall, notes };
}
