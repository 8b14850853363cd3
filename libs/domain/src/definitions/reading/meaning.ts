import { readsOfExpression } from '../../values/cel/reads';
import { checkCode, mentionsInCode } from '../../values/code/reads';
import { CodeError } from '../../values/code/syntax';
import { schemaFault } from '../../values/json-schema';
import { isScopeName, type Read, RUN_FIELDS, SCOPE_NAMES } from '../../values/scope';
import { didYouMean } from '../../values/suggest';
import {
  hasPlaceholder,
  pathOf,
  placeholdersOf,
  readOfPlaceholder,
  requirePlainPath,
} from '../../values/template';
import { ValueError } from '../../values/value-error';
import { unfilledConfigs } from '../config-reads';
import type { Kind } from '../kind';
import { type UncheckedDefinition, definitionKinds, partsOf } from '../kinds';
import type { UncheckedRunnable } from '../kinds/runnable';
import type { Finding, Part } from '../parts';
import { placeOfField, placeSteps } from '../steps';
import { eventNamesOf } from '../steps/wait';
import { pathFault } from './paths';
import { type Place, whyUnreachable, whyUnreadable } from './reach';

/** The names that a definition declares. */
interface Declared {
  unchecked: UncheckedRunnable;
  steps: string[];
  places: Place[];
  events: string[];
  /** Undefined when `variables` is itself invalid, and so proves nothing. */
  variables: string[] | undefined;
  /** Its kind's `reads`. */
  only?: string[];
}

type TextPart = Extract<Part, { text: string }>;

/** A memory key chooses the memory and the last run before any step has started. */
const KNOWN_AT_START = ['vars', 'input'];
const KNOWN_TO_SCORERS = ['output', 'expected', 'input', 'vars'];

const NAME_THE_CONFIG =
  'write config.NAME, as a run has only the configs that it names. To choose between values, put them all in one config';

function noSuchStep(id: string, steps: string[]): string {
  return `there is no step "${id}"${didYouMean(id, steps)}`;
}

/** What `why` has against the step that has this part naming the step `id`. With a duplicate id, either may be meant. */
function reachFault(
  { places }: Declared,
  part: Part,
  id: string,
  why: typeof whyUnreadable,
): string | undefined {
  const from = placeOfField(places, part.path);
  const faults = places.filter(({ step }) => step.id === id).map((to) => from && why(from, to));
  return faults.every(Boolean) ? faults[0] : undefined;
}

/** It is filled in after its run has ended. */
function isAfterEnd({ places }: Declared, { path }: Part): boolean {
  return path[0] === 'finally' || path[placeOfField(places, path)?.path.length ?? -1] === 'undo';
}

function unknownName(name: string, { variables = [], steps }: Declared, part: TextPart): string {
  const inCel = part.is === 'expression';
  if (variables.includes(name)) return `write the variable as vars.${name}`;
  if (steps.includes(name)) return `write the step's output as steps.${name}`;
  if (part.is === 'code') {
    const hint =
      didYouMean(name, SCOPE_NAMES) || '. Code has only what JavaScript itself has, and what it declares';
    return `"${name}" is not a known name${hint}`;
  }
  if (inCel) {
    const hint =
      didYouMean(name, [...SCOPE_NAMES, 'config']) || `. Text in CEL takes quotes of its own: "'${name}'"`;
    return `"${name}" is not a known name${hint}`;
  }
  const hint = didYouMean(name, [...variables, ...SCOPE_NAMES, 'config']);
  return `there is no variable "${name}"${hint || ': declare it under "variables", or write \\{{ for literal braces'}`;
}

function readFault({ name, key }: Read, declared: Declared, part: TextPart): string | undefined {
  if (part.path[0] === 'scorers') {
    return KNOWN_TO_SCORERS.includes(name)
      ? undefined
      : `"${name}" is not known here, only ${KNOWN_TO_SCORERS.join(', ')}`;
  }
  if (name === 'config') {
    const mayBeVariable = declared.only
      ? part.is === 'template'
      : (declared.variables?.includes(name) ?? true);
    return key === undefined && !mayBeVariable ? NAME_THE_CONFIG : undefined;
  }
  if (declared.only && !declared.only.includes(name)) {
    const field = part.is === 'expression' ? `. For a field of the body, write input.${name}` : '';
    return `"${name}" is not known here, only ${new Intl.ListFormat('en-GB').format(declared.only)}${field}`;
  }
  if (!isScopeName(name)) return declared.only ? undefined : unknownName(name, declared, part);
  if (part.path[0] === 'memoryKey' && !KNOWN_AT_START.includes(name)) {
    return `a memory key cannot read "${name}", only variables and "input"`;
  }
  if (part.path[0] === 'labels' && !KNOWN_AT_START.includes(name)) {
    return `a label is filled in as the run starts, so it cannot read "${name}", only variables and "input"`;
  }
  if (name === 'item' && !part.sees?.includes(name))
    return part.path.at(-1) === 'if' && !['stop', 'goto'].some((field) => part.path.includes(field))
      ? '"if" is tested once, before there is an "item". To test each one, put this step in a block that has the "each"'
      : '"item" exists only in the action of a step with "each"';
  if (name === 'output' && !part.sees?.includes(name)) {
    return '"output" exists only in "stop", "goto", "memory" and "undo". For the step before, write "previous"';
  }
  if (key === undefined) return undefined;
  if (name === 'steps' || name === 'approvals') {
    return declared.steps.includes(key)
      ? reachFault(declared, part, key, whyUnreadable)
      : noSuchStep(key, declared.steps);
  }
  if (name === 'events' && !declared.events.includes(key)) {
    return `no step waits for an event "${key}"${didYouMean(key, declared.events)}`;
  }
  if (name === 'run' && declared.only && key !== 'scheduledAt')
    return 'its run does not exist yet, so only run.scheduledAt is known here';
  if (name === 'run' && key === 'status')
    return isAfterEnd(declared, part) ? undefined : 'run.status exists only in "finally" and "undo"';
  if (name === 'run' && !RUN_FIELDS.includes(key))
    return `a run has no "${key}"${didYouMean(key, RUN_FIELDS)}`;
  if (name !== 'vars' || !declared.variables || declared.variables.includes(key)) return undefined;
  if (part.is === 'template') return unknownName(key, declared, part);
  return `there is no variable "${key}"${didYouMean(key, declared.variables)}`;
}

function readFaults(reads: () => Read[], declared: Declared, part: TextPart, prefix = ''): string[] {
  try {
    return [...new Set(reads().flatMap((read) => readFault(read, declared, part) ?? []))];
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return [prefix + error.message];
  }
}

function expressionFaults(part: TextPart, declared: Declared): string[] {
  const faults = readFaults(() => readsOfExpression(part.text), declared, part, 'not valid CEL: ');
  if (faults.length === 0) return [];
  if (hasPlaceholder(part.text))
    return ['CEL takes names without braces: write vars.x or steps.a.b, not {{x}}'];
  const hyphenated = [
    ...declared.steps.map((id) => ['steps', id]),
    ...declared.steps.map((id) => ['approvals', id]),
    ...declared.events.map((name) => ['events', name]),
    ...(declared.variables ?? []).map((name) => ['vars', name]),
    ['config', /\bconfig\.(\w+(-\w+)+)/.exec(part.text)?.[1]],
  ].find(([root, key]) => key?.includes('-') && part.text.includes(`${root}.${key}`));
  return hyphenated ? [`CEL reads a hyphen as minus: write ${hyphenated[0]}["${hyphenated[1]}"]`] : faults;
}

function readsOfPlaceholder(placeholder: string): Read[] {
  const read = readOfPlaceholder(placeholder);
  requirePlainPath(placeholder);
  return [read];
}

function placeholderFindings(placeholder: string, part: TextPart, declared: Declared): Finding[] {
  const place = { path: part.path, near: `{{${placeholder}}}` };
  const faults = readFaults(() => readsOfPlaceholder(placeholder), declared, part);
  if (faults.length > 0) return faults.map((message) => ({ severity: 'error', message, ...place }));
  const path = pathOf(placeholder);
  const isVariable = path[0] === 'config' && declared.variables?.includes('config');
  const message = pathFault(declared.unchecked, isVariable ? ['vars', ...path] : path);
  // The step may not have run, or a person may have given its output.
  return message ? [{ severity: path[0] === 'steps' ? 'warning' : 'error', message, ...place }] : [];
}

function codeFindings(part: TextPart, declared: Declared): Finding[] {
  const { path, text } = part;
  const errorAt = (offset: number, fault: string): Finding => {
    const lines = text.slice(0, offset).split('\n');
    const near = text.split('\n', lines.length).at(-1)?.trim();
    return { severity: 'error', path, near, message: `line ${lines.length} of the code: ${fault}` };
  };
  try {
    const { returns } = checkCode(text);
    const firstAt = new Map<string, number>();
    for (const mention of mentionsInCode(text)) {
      const fault = firstAt.size < 20 && readFault(mention, declared, part);
      if (fault && !firstAt.has(fault)) firstAt.set(fault, mention.start);
    }
    if (firstAt.size > 0 || returns) return [...firstAt].map(([fault, offset]) => errorAt(offset, fault));
    return [{ severity: 'warning', path, message: 'the code has no "return", so its output is null' }];
  } catch (error) {
    if (error instanceof CodeError) return [errorAt(error.offset, error.message)];
    if (error instanceof RangeError) return [errorAt(0, 'it is nested too deeply')];
    throw error;
  }
}

function findingsOf(part: Part, declared: Declared): Finding[] {
  const errors = (messages: string[]): Finding[] =>
    messages.map((message) => ({ severity: 'error', path: part.path, message }));
  switch (part.is) {
    case 'finding':
      return [part];
    case 'template':
      return [...new Set(placeholdersOf(part.text))].flatMap((placeholder) =>
        placeholderFindings(placeholder, part, declared),
      );
    case 'expression':
      return errors(expressionFaults(part, declared));
    case 'code':
      return codeFindings(part, declared);
    case 'schema': {
      const fault = schemaFault(part.schema);
      return errors(fault ? [`not a valid JSON Schema: ${fault}`] : []);
    }
    case 'target': {
      const allowed = [...declared.steps, ...part.orElse];
      if (!allowed.includes(part.step)) return errors([noSuchStep(part.step, allowed)]);
      const fault = !part.orElse.includes(part.step) && reachFault(declared, part, part.step, whyUnreachable);
      return errors(fault ? [fault] : []);
    }
    case 'reference':
      return [];
  }
}

/** What is wrong within one definition, beyond its shape. */
export function checkMeaning(unchecked: UncheckedDefinition): Finding[] {
  const runnable = unchecked as UncheckedRunnable;
  const only = (definitionKinds[unchecked.kind] as Kind).reads;
  const places = placeSteps(runnable);
  const declared: Declared = {
    unchecked: runnable,
    only,
    steps: places.flatMap(({ step }) => step.id ?? []),
    places,
    events: eventNamesOf(runnable),
    variables:
      only || ('variables' in runnable && !runnable.variables)
        ? undefined
        : Object.keys(runnable.variables ?? {}),
  };
  const parts = partsOf(unchecked);
  return [...parts.flatMap((part) => findingsOf(part, declared)), ...unfilledConfigs(unchecked, parts)];
}
