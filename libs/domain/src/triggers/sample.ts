import type { ASTNode } from '@marcbachmann/cel-js';
import { ANY_ITEM, chainOf, chainsIn } from '../values/cel/chains';
import { childrenOf, macroOf, parseExpression } from '../values/cel/syntax';
import { holds } from '../values/expression';
import { childOf, isJsonObject, type Json, type JsonObject, objectOf } from '../values/json';
import { emptyScope, type Scope } from '../values/scope';
import { placeholdersOf } from '../values/template';
import { ValueError } from '../values/value-error';

/** A path from the root of the scope, and what to put there. Undefined is anything at all. */
type Wish = [path: string[], value: Json | undefined];
type Bound = Parameters<typeof chainOf>[1];

const ANYTHING = '…';
const TEXT_TESTS = ['contains', 'startsWith', 'endsWith', 'matches'];
/** What to add to a number for a value that stands so to it. */
const STEPS: Partial<Record<string, number>> = { '==': 0, '>=': 0, '<=': 0, '>': 1, '<': -1, '!=': 1 };

/** What a literal or a config holds. */
function fixedValueOf(node: ASTNode | undefined, config: Scope['config']): Json | undefined {
  if (node?.op === 'value') return typeof node.args === 'bigint' ? Number(node.args) : (node.args as Json);
  if (node?.op === 'list') return childrenOf(node).map((item) => fixedValueOf(item, config) ?? null);
  const [root, ...keys] = (node && chainOf(node)) ?? [];
  if (root?.key !== 'config') return undefined;
  return keys.reduce<Json | undefined>((held, { key }) => childOf(held, key), config);
}

function compared(op: string, literal: Json | undefined, direction: number): Json | undefined {
  if (typeof literal === 'number') return literal + (STEPS[op] ?? 0) * direction;
  if (op !== '!=') return literal;
  return typeof literal === 'boolean' ? !literal : undefined;
}

/** The values that make a condition true, as far as they are plain to see. */
function wishesOf(node: ASTNode, config: Scope['config'], bound?: Bound): Wish[] {
  const valueOf = (fixed: ASTNode | undefined): Json | undefined => fixedValueOf(fixed, config);
  const wish = (read: ASTNode | undefined, value: Json | undefined, ...below: string[]): Wish[] => {
    const chain = read && chainOf(read, bound);
    // A sender cannot give a config its value.
    return chain && chain[0]?.key !== 'config' ? [[[...chain.map(({ key }) => key), ...below], value]] : [];
  };
  const [left, right] = childrenOf(node);
  const macro = macroOf(node);
  if (macro) {
    const list = chainOf(macro.source, bound);
    return wishesOf(
      macro.bodies[0],
      config,
      new Map([...(bound ?? []), [macro.variable, list && [...list, ANY_ITEM]]]),
    );
  }
  if (!left) return [];
  if (node.op === '&&') return childrenOf(node).flatMap((child) => wishesOf(child, config, bound));
  if (node.op === '||') return wishesOf(left, config, bound);
  if (node.op === '!_') return wish(left, false);
  const choices = node.op === 'in' ? valueOf(right) : undefined;
  if (Array.isArray(choices)) return wish(left, choices[0] ?? undefined);
  if (isJsonObject(choices)) return wish(left, Object.keys(choices)[0]);
  if (node.op === 'in') return wish(right, valueOf(left), ANY_ITEM.key);
  if (node.op === 'rcall') return TEXT_TESTS.includes(node.args[0]) ? wish(left, valueOf(right)) : [];
  if (!(node.op in STEPS)) return wish(node, true);
  return [
    ...wish(left, compared(node.op, valueOf(right), 1)),
    ...wish(right, compared(node.op, valueOf(left), -1)),
  ];
}

function granted(holder: Json | undefined, [key, ...rest]: string[], value: Json | undefined): Json {
  if (key === undefined) return value === undefined ? (holder === undefined ? ANYTHING : holder) : value;
  if (/^\d$/.test(key)) {
    const items = Array.isArray(holder) ? holder : [];
    const item = granted(items[0], rest, value);
    return Array.from({ length: Math.max(items.length, Number(key) + 1) }, () => item);
  }
  return { ...(isJsonObject(holder) && holder), [key]: granted(childOf(holder, key), rest, value) };
}

function unlessFaulty<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof ValueError) return otherwise;
    throw error;
  }
}

/**
 * A delivery for trying a webhook: `start`, with the fields and headers that its message and its filter read. `passes` is false if no
 * values could be worked out that the filter lets through. `defaults` are the variables that a sender need not give, and
 * `config` is as a real delivery would find it.
 */
export function sampleDelivery(
  { filter = 'true', message = '' }: { filter?: string; message?: string },
  start: JsonObject,
  defaults: JsonObject,
  config?: Scope['config'],
): { body: Json; headers?: JsonObject; passes: boolean } {
  const shown = placeholdersOf(message).map((text) =>
    text
      .trim()
      .replace(/\[(\d+)\]/g, '.$1')
      .split('.'),
  );
  const condition = unlessFaulty<ASTNode | undefined>(() => parseExpression(filter), undefined);
  const tested = condition ? chainsIn(condition).map((chain) => chain.map(({ key }) => key)) : [];
  const wishes: Wish[] = [
    ...[...shown, ...tested]
      .filter(([name]) => name === 'input' || name === 'headers')
      .map((path): Wish => [path, undefined]),
    ...(condition ? wishesOf(condition, config) : []),
  ];
  const grant = (inHeaders: boolean, first: Json): Json =>
    wishes
      .filter(([[name]]) => (name === 'headers') === inHeaders)
      .reduce<Json>((held, [[, ...keys], value]) => granted(held, keys, value), first);
  const [body, headers] = [grant(false, start), objectOf(grant(true, {}))];
  // A field of the body is also the variable of that name.
  const scope = { ...emptyScope({ ...defaults, ...(isJsonObject(body) && body) }, body), headers, config };
  const passes = unlessFaulty(() => holds(filter, scope), false);
  return { body, ...(Object.keys(headers).length > 0 && { headers }), passes };
}
