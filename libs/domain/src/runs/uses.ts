import { partsOfStep, type Step } from '../definitions/steps';
import type { Part } from '../definitions/parts';
import { readsOfExpression } from '../values/cel/reads';
import { mentionsInCode } from '../values/code/reads';
import type { Read } from '../values/scope';
import { placeholdersOf, readOfPlaceholder } from '../values/template';

interface Uses {
  steps: string[] | 'all';
  /** Those of `steps` of which it needs more than to know that they ran. */
  outputs: string[] | 'all';
  previous: boolean;
  lastRun: boolean;
  memory: boolean;
  input: boolean;
  error: boolean;
  events: boolean;
  approvals: boolean;
  now: boolean;
  item: boolean;
  output: boolean;
  visits: boolean;
}

const known = new WeakMap<Step, Uses>();

/** What a step's templates and expressions read, so that a run loads only that. Its undo is a step of its own. */
export function usesOf(step: Step): Uses {
  const uses = known.get(step) ?? findUses(step);
  known.set(step, uses);
  return uses;
}

export function readsOfPart(part: Part): Read[] {
  if (part.is === 'template') return placeholdersOf(part.text).map(readOfPlaceholder);
  if (part.is === 'code') return mentionsInCode(part.text);
  return part.is === 'expression' ? readsOfExpression(part.text) : [];
}

function keysOf(reads: Read[]): string[] | 'all' {
  const keys = reads.map(({ key }) => key);
  return keys.every((key) => key !== undefined) ? [...new Set(keys)] : 'all';
}

function findUses(step: Step): Uses {
  const reads = partsOfStep(step).flatMap((part) => (part.path[0] === 'undo' ? [] : readsOfPart(part)));
  const has = (name: string): boolean => reads.some((read) => read.name === name);
  const ofSteps = reads.filter((read) => read.name === 'steps');
  return {
    steps: keysOf(ofSteps),
    outputs: keysOf(ofSteps.filter(({ isProbe }) => !isProbe)),
    previous: has('previous'),
    lastRun: has('lastRun'),
    memory: has('memory'),
    input: has('input'),
    error: has('error'),
    events: has('events'),
    approvals: has('approvals'),
    now: partsOfStep(step).some((part) => part.is === 'expression' && /\bnow\s*\(/.test(part.text)),
    item: has('item'),
    output: has('output'),
    visits: has('visits'),
  };
}
