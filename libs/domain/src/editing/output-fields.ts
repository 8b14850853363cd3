import type { Runnable } from '../definitions/kinds';
import { type Finding, type Path, under } from '../definitions/parts';
import { formatPath } from '../definitions/problems';
import {
  approvalOf,
  holdersOf,
  listsIn,
  partsOfStep,
  type PlacedStep,
  placeSteps,
  type Step,
  stepKind,
} from '../definitions/steps';
import { ANY_ITEM, type Chain, chainsIn, type Link, unspelt } from '../values/cel/chains';
import { parseExpression } from '../values/cel/syntax';
import { childOf, isJsonObject, type Json } from '../values/json';
import { didYouMean } from '../values/suggest';
import { ValueError } from '../values/value-error';
import { hasText, respell, type TextPart } from './mentions';
import { linksFrom } from './steps';

/** What is known of a value before any run. */
interface Shape {
  /** Where the definition lists its fields. */
  listedAt?: Path;
  /** Its fields, if it has no others. */
  only?: string[];
  at(key: string): Shape | undefined;
}

/** One key that a text reads from a step's output. */
interface FieldRead extends Link {
  step: Step;
  holder: Shape;
}

/** The agents and workflows whose outputs are to be checked too, by name. */
type Callees = ReadonlyMap<string, Runnable>;

const OPENERS = ['additionalProperties', 'patternProperties', 'anyOf', 'oneOf', 'allOf', 'if', '$ref'];
const PLACEHOLDER = /\\\{\{|\{\{([^{}]*)\}\}/g;
const KEY = /[^\s.[\]](?:[^.[\]]*[^\s.[\]])?/g;
/** The expression asks whether a field is there, so it may well be absent. */
const GUARD = /\bhas\(|[.[]\?|["']\s+in\s/;

const isItem = (key: string): boolean => /^\d+$/.test(key);

function shapeOfSchema(schema: Json | undefined, path: Path): Shape | undefined {
  if (!isJsonObject(schema)) return undefined;
  const { properties, items } = schema;
  if (!isJsonObject(properties))
    return { at: (key) => (isItem(key) ? shapeOfSchema(items, [...path, 'items']) : undefined) };
  const listedAt = [...path, 'properties'];
  const names = Object.keys(properties);
  return {
    listedAt,
    only: names.length === 0 || OPENERS.some((keyword) => schema[keyword]) ? undefined : names,
    at: (key) => shapeOfSchema(childOf(properties, key), [...listedAt, key]),
  };
}

function shapeOfApproval(step: Step, path: Path): Shape {
  const form = shapeOfSchema(approvalOf(step)?.form, [...path, 'approval', 'form']);
  return { at: (key) => (key === 'values' ? form : undefined) };
}

function shapeOfAction(step: Step, path: Path, callees: Callees): Shape | undefined {
  if ('prompt' in step) return shapeOfSchema(step.schema, [...path, 'schema']);
  if ('set' in step) return { listedAt: [...path, 'set'], only: Object.keys(step.set), at: () => undefined };
  if ('steps' in step) return shapeOfList(step.steps, [...path, 'steps'], callees);
  if ('parallel' in step) {
    const at = (key: string): Shape | undefined => {
      const list = listsIn<Step>(step).find(({ branch }) => branch === key);
      return list && shapeOfList(list.steps, [...path, ...list.path], callees);
    };
    return { listedAt: [...path, 'parallel'], only: Object.keys(step.parallel), at };
  }
  if (stepKind(step) === 'approval') return shapeOfApproval(step, path);
  const { steps = [] } = ('call' in step && callees.get(step.call)) || {};
  return shapeOfList(steps, [], new Map());
}

function shapeOfList(steps: Step[], path: Path, callees: Callees): Shape | undefined {
  const last = steps.at(-1);
  // After a stop, or when the last is skipped, another step gives the output.
  if (!last || last.if !== undefined || steps.some(({ stop }) => stop)) return undefined;
  return shapeOfOutput(last, [...path, steps.length - 1], callees);
}

function shapeOfOutput(step: Step, path: Path, callees: Callees): Shape | undefined {
  const shape = shapeOfAction(step, path, callees);
  if (step.each === undefined) return shape;
  const item: Shape = {
    only: ['item', 'status', 'output', 'error'],
    at: (key) => (key === 'output' ? shape : undefined),
  };
  return { at: (key) => (isItem(key) ? item : undefined) };
}

function chainsOf({ is, text }: TextPart): Chain[] {
  if (is === 'code') return [];
  if (is === 'template') {
    return [...text.matchAll(PLACEHOLDER)].map(({ 1: inside = '', index: opening }) =>
      [...inside.matchAll(KEY)].map(({ 0: key, index }) => {
        const start = opening + 2 + index;
        return { key, span: { start, end: start + key.length } };
      }),
    );
  }
  try {
    return chainsIn(parseExpression(text));
  } catch (error) {
    if (error instanceof ValueError) return [];
    throw error;
  }
}

/** What `item` stands for, where the step's `each` names one list and nothing more. */
function itemOf(step: Step): Chain | undefined {
  const part = partsOfStep(step).find(({ path }) => formatPath(path) === 'each');
  if (!part || !hasText(part) || !/^[\w\s.{}-]+$/.test(part.text)) return undefined;
  const [list, another] = chainsOf(part);
  return list && !another ? [...unspelt(list), ANY_ITEM] : undefined;
}

/** Each text of the steps, with the fields of outputs that it reads. */
function fieldReads(definition: Runnable, callees: Callees): [TextPart, FieldRead[]][] {
  const places = placeSteps(definition);
  const byId = new Map(places.map((place) => [place.step.id, place]));
  const jumpedTo = new Set(
    places.flatMap(({ step }) => linksFrom(step)).flatMap(({ how, to }) => (how === 'jumps' ? to : [])),
  );

  /** The step that always runs just before it, if one does. */
  function before({ step, list, index }: PlacedStep<Step>): PlacedStep<Step> | undefined {
    const prior = jumpedTo.has(step.id) ? undefined : list.steps[index - 1];
    return prior && prior.if === undefined ? byId.get(prior.id) : undefined;
  }

  function readsOf(reader: PlacedStep<Step>, field: Path[number] | undefined, chain: Chain): FieldRead[] {
    const isOwnItem = !['if', 'each', 'approval', 'stop', 'goto', 'memory'].includes(String(field));
    const repeating = [...(isOwnItem ? [reader] : []), ...holdersOf(reader)].find(
      ({ step }) => 'each' in step,
    );
    const [root, ...links] =
      chain[0]?.key === 'item'
        ? [...((repeating && itemOf(repeating.step)) ?? []), ...chain.slice(1)]
        : chain;
    const name = root?.key;
    const origin = chain[0]?.key === 'item' ? repeating : reader;
    let source: PlacedStep<Step> | undefined;
    if (name === 'steps' || name === 'approvals') source = byId.get(links.shift()?.key ?? '');
    else if (name === 'output') source = reader;
    else if (name === 'previous' && origin) source = before(origin);
    if (!source) return [];
    const { step, path } = source;
    // An undo is for one item, and reads that item's output.
    const shapeOf = name === 'output' && field === 'undo' ? shapeOfAction : shapeOfOutput;
    let holder = name === 'approvals' ? shapeOfApproval(step, path) : shapeOf(step, path, callees);
    const reads: FieldRead[] = [];
    for (const link of links) {
      if (!holder) break;
      if (link.span) reads.push({ ...link, step, holder });
      holder = holder.at(link.key);
    }
    return reads;
  }

  return places.flatMap((place) =>
    under(place.path, partsOfStep(place.step))
      .filter(hasText)
      .map((part): [TextPart, FieldRead[]] => [
        part,
        chainsOf(part).flatMap((chain) => readsOf(place, part.path[place.path.length], chain)),
      ]),
  );
}

/** Makes whatever reads a field of a schema, a form or a `set` read its new name. `listedAt` is the mapping that has it. */
export function followField(edited: Runnable, listedAt: Path, from: string, to: string): Runnable {
  const isRenamed = ({ key, holder }: FieldRead): boolean =>
    key === from && JSON.stringify(holder.listedAt) === JSON.stringify(listedAt);
  return fieldReads(edited, new Map()).reduce((result, [part, reads]) => {
    const words = reads.filter(isRenamed).flatMap(({ span }) => (span ? { ...span, word: to } : []));
    return respell(result, part, words);
  }, edited);
}

/** The reads of fields that a step's output does not have. */
export function missingFields(definition: Runnable, callees: Callees = new Map()): Finding[] {
  return fieldReads(definition, callees).flatMap(([{ is, text, path }, reads]) => {
    if (is === 'expression' && GUARD.test(text)) return [];
    const messages = reads.flatMap(({ key, step, holder: { only } }) =>
      only && !only.includes(key)
        ? `the step "${step.id}" gives no field "${key}"${didYouMean(key, only) || `, only ${only.join(', ')}`}`
        : [],
    );
    return [...new Set(messages)].map((message) => ({ severity: 'error', path, message }));
  });
}
