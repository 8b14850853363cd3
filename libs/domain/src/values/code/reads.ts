import type { AnyNode, Identifier } from 'acorn';
import type { Mention } from '../cel/reads';
import { isLossyNumber } from '../exact-number';
import { isScopeName } from '../scope';
import { CODE_GLOBALS } from './globals';
import { childrenOf, CodeError, isFunction, namesWithin, parseCode } from './syntax';

interface Place {
  node: AnyNode;
  parent?: Place;
  /** Those of the nearest node that declares any. */
  names?: Names;
  inFunction: boolean;
}

interface Names {
  own: Set<string>;
  outer: Names | undefined;
}

/** Every node, in the order of the text. It does not recurse, as a long sum is a deep tree. */
function placesIn(code: string): Place[] {
  const places: Place[] = [];
  const pending: Place[] = [{ node: parseCode(code), inFunction: false }];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    places.push(parent);
    const own = namesWithin(parent.node);
    const names = own.length > 0 ? { own: new Set(own), outer: parent.names } : parent.names;
    const inFunction = parent.inFunction || isFunction(parent.node);
    for (const node of childrenOf(parent.node).reverse()) pending.push({ node, parent, names, inFunction });
  }
  return places;
}

function isDeclared(name: string, names: Names | undefined): boolean {
  return names !== undefined && (names.own.has(name) || isDeclared(name, names.outer));
}

/** As opposed to a key or a label that is spelt like one. `typeof` may ask about any name. */
function isVariable(node: Identifier, parent: AnyNode): boolean {
  if (parent.type === 'MemberExpression') return parent.computed || parent.property !== node;
  if ('computed' in parent) return parent.computed || parent.key !== node || parent.value === node;
  if (parent.type === 'UnaryExpression' && parent.operator === 'typeof')
    return isScopeName(node.name) || node.name === 'config';
  return !('label' in parent) && parent.type !== 'MetaProperty';
}

/** The key in `name.key` or `name['key']`, unless it is a method. */
function keyOf({ node, parent }: Place): Omit<Mention, 'name'> | undefined {
  const access = parent?.node;
  if (access?.type !== 'MemberExpression' || access.object !== node) return undefined;
  const user = parent?.parent?.node;
  if (user?.type === 'CallExpression' && user.callee === access) return undefined;
  const { property, computed } = access;
  const { start, end } = property;
  if (property.type === 'Identifier' && !computed) return { key: property.name, start, end };
  const isText = property.type === 'Literal' && typeof property.value === 'string';
  return isText ? { key: String(property.value), start: start + 1, end: end - 1 } : undefined;
}

/** Where code reads a name that neither it nor JavaScript declares. Throws a CodeError if it does not parse. */
export function mentionsInCode(code: string): Mention[] {
  return placesIn(code).flatMap((place): Mention[] => {
    const { node, parent, names } = place;
    if (node.type !== 'Identifier' || !parent || !isVariable(node, parent.node)) return [];
    const { name, start, end } = node;
    if (isDeclared(name, names) || CODE_GLOBALS.includes(name)) return [];
    const keyed = name === 'previous' ? undefined : keyOf(place);
    return [{ name, key: undefined, start, end, ...keyed }];
  });
}

function faultOf({ node, inFunction }: Place): string | undefined {
  if (node.type === 'ImportExpression') return 'code has no modules to import';
  const awaits = node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await);
  if (awaits && !inFunction) return 'code has no network or timers, so there is nothing to await';
  const digits = node.type === 'Literal' ? node.raw?.replaceAll('_', '') : undefined;
  if (digits && /^\d+$/.test(digits) && isLossyNumber(digits))
    return `${digits} would lose digits: write ${digits}n, which is a BigInt`;
  return undefined;
}

/** Throws a CodeError for code that could never run as it is written. Says whether it returns anything. */
export function checkCode(code: string): { returns: boolean } {
  const places = placesIn(code);
  for (const place of places) {
    const fault = faultOf(place);
    if (fault) throw new CodeError(fault, place.node.start);
  }
  return { returns: places.some(({ node, inFunction }) => node.type === 'ReturnStatement' && !inFunction) };
}
