import type { ASTNode } from '@marcbachmann/cel-js';
import { keyedAccess, spanOf } from './reads';
import { childrenOf, macroOf } from './syntax';

/** One key of a chain. A number stands for an item of a list. */
export interface Link {
  key: string;
  /** Where the text spells it, if it does. */
  span?: { start: number; end: number };
}

/** A name and the keys that are read from it, such as `steps.a.score`. */
export type Chain = Link[];

/** What each loop's variable stands for. Undefined where that is no chain. */
type Bound = ReadonlyMap<string, Chain | undefined>;

export const ANY_ITEM: Link = { key: '0' };

export const unspelt = (chain: Chain): Chain => chain.map(({ key }) => ({ key }));

/** The chain that the node is, if it is one. */
export function chainOf(node: ASTNode, bound: Bound = new Map()): Chain | undefined {
  if (node.op === 'id') return bound.has(node.args) ? bound.get(node.args) : [{ key: node.args }];
  const access = keyedAccess(node);
  if (access) {
    const holder = chainOf(access.holder, bound);
    return holder && [...holder, { key: access.key, span: spanOf(access.writtenIn, access.key) }];
  }
  if (node.op !== '[]' || node.args[1].op !== 'value') return undefined;
  const list = chainOf(node.args[0], bound);
  return list && [...list, ANY_ITEM];
}

/** Every longest chain in an expression. A loop's variable counts as an item of the list that it runs over. */
export function chainsIn(node: ASTNode, bound: Bound = new Map()): Chain[] {
  const macro = macroOf(node);
  if (!macro) {
    const chain = chainOf(node, bound);
    return chain ? [chain] : childrenOf(node).flatMap((child) => chainsIn(child, bound));
  }
  const source = chainOf(macro.source, bound);
  const meaning = source && [...unspelt(source), ...(macro.name === 'bind' ? [] : [ANY_ITEM])];
  const inner = new Map([...bound, [macro.variable, meaning]]);
  return [...chainsIn(macro.source, bound), ...macro.bodies.flatMap((body) => chainsIn(body, inner))];
}
