import type { Runnable } from '../definitions/kinds';
import { approvalOf, type ApprovalOptions, partsOfStep, rulesOfStep, type Step } from '../definitions/steps';
import { canonicalJson, childOf, type Json, type JsonObject } from '../values/json';
import type { Read } from '../values/scope';
import { placeholdersOf, readOfPlaceholder } from '../values/template';
import { withAdminsForComputed } from './computed-people';
import { readsOfPart } from './uses';

// Which of a run's finished steps still stand when a retry gives it other values.

interface Values {
  vars: JsonObject;
  input: Json;
}

/** The values that a retry changes. */
export interface Changes {
  vars: string[];
  input: boolean;
}

/** Of the variables, only those in `given` count: another version may have other defaults. */
export function findChanges(before: Values, after: Values, given: string[]): Changes {
  const differ = (a: Json | undefined, b: Json | undefined): boolean =>
    a === undefined || b === undefined || canonicalJson(a) !== canonicalJson(b);
  return {
    vars: given.filter((name) => differ(childOf(before.vars, name), childOf(after.vars, name))),
    input: differ(before.input ?? '', after.input ?? ''),
  };
}

export function namesOfChanges({ vars, input }: Changes): string[] {
  return [...vars, ...(input ? ['the input'] : [])];
}

function isChanged({ name, key }: Read, { vars, input }: Changes): boolean {
  if (name === 'vars') return key === undefined ? vars.length > 0 : vars.includes(key);
  return (name === 'input' && input) || vars.includes(name);
}

/**
 * Whether the step's own fields depend on a changed value, those of the steps that it holds aside. Its `undo` counts, as
 * that would take back the old deed with the new value.
 */
export function readsChange(
  runnable: Runnable,
  step: Step,
  changes: Changes,
  isCounted: (field: string) => boolean = () => true,
): boolean {
  const reads = partsOfStep(step).flatMap((part) =>
    isCounted(String(part.path[0])) ? readsOfPart(part) : [],
  );
  const prompts = 'prompt' in step && isCounted('prompt');
  if (reads.some((read) => isChanged(read, changes))) return true;

  const instructions = prompts && runnable.kind === 'agent' ? (runnable.instructions ?? '') : '';
  if (changes.vars.some((name) => new RegExp(`\\{\\{\\s*${name}\\s*\\}\\}`).test(instructions))) return true;

  // With another key, the run has another memory. A model is shown that whether or not its prompt names it.
  const keyReads = placeholdersOf(runnable.memoryKey ?? '').map(readOfPlaceholder);
  return (
    keyReads.some((read) => isChanged(read, changes)) &&
    (prompts ||
      (Boolean(step.memory) && isCounted('memory')) ||
      reads.some(({ name }) => name === 'memory' || name === 'lastRun'))
  );
}

/** Whether the step's approval lets the run go on. That was given for the run's values as a whole, whichever it showed. */
export function isCheckpoint(step: Step): boolean {
  return approvalOf(step) !== undefined && !rulesOfStep(step)?.sends;
}

/** Has a checkpoint's approvers asked about each call that changes something. */
export function asEachCall(checkpoint: Step): ApprovalOptions {
  const { approvers, quorum, allowSelf, remindEvery } = withAdminsForComputed(approvalOf(checkpoint) ?? {});
  return { approvers, quorum, allowSelf, remindEvery, eachCall: true };
}
