import { type ASTNode, Environment, ParseError } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../limits';
import { ValueError } from '../value-error';

export type NodeOf<Op extends ASTNode['op']> = Extract<ASTNode, { op: Op }>;

export const cel = new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true });

/** The names that `type(x)` can be compared with. */
export const TYPE_NAMES = ['bool', 'int', 'double', 'string', 'list', 'map', 'null_type'];

const LOOPS = ['all', 'exists', 'exists_one', 'map', 'filter', 'sortBy'];
const MAX_DEPTH = 250;
const parsed = new LRUCache<string, ASTNode>({ max: 500 });

export function childrenOf(node: ASTNode): ASTNode[] {
  return [node.args].flat(3).filter((part): part is ASTNode => part instanceof Object && 'op' in part);
}

function checkDepth(node: ASTNode, depth: number): void {
  if (depth > MAX_DEPTH) throw new ValueError(`it is nested deeper than ${MAX_DEPTH} levels`);
  for (const child of childrenOf(node)) checkDepth(child, depth + 1);
}

export function parseExpression(expression: string): ASTNode {
  const known = parsed.get(expression);
  if (known) return known;
  if (expression.length > LIMITS.expressionChars) {
    throw new ValueError(`it is longer than the limit of ${LIMITS.expressionChars} characters`);
  }
  try {
    const { ast } = cel.parse(expression);
    checkDepth(ast, 0);
    parsed.set(expression, ast);
    return ast;
  } catch (error) {
    if (error instanceof RangeError) throw new ValueError(`it is nested deeper than ${MAX_DEPTH} levels`);
    throw error instanceof ParseError ? new ValueError(error.summary) : error;
  }
}

export function sourceOf(node: ASTNode): string {
  return node.input.slice(node.start, node.end);
}

/** A loop or `cel.bind`: `variable` is drawn from `source` and is visible in `bodies`. */
export interface Macro {
  name: string;
  variable: string;
  source: ASTNode;
  bodies: [ASTNode, ...ASTNode[]];
}

export function macroOf(node: ASTNode): Macro | undefined {
  if (node.op !== 'rcall') return undefined;
  const [name, receiver, [variable, first, ...rest]] = node.args;
  if (variable?.op !== 'id' || !first) return undefined;
  if (LOOPS.includes(name))
    return { name, variable: variable.args, source: receiver, bodies: [first, ...rest] };
  if (name === 'bind' && rest[0]) return { name, variable: variable.args, source: first, bodies: [rest[0]] };
  return undefined;
}

/** A call's name and operands, of which a method's receiver is the first. */
export function calleeOf(node: NodeOf<'call' | 'rcall'>): [name: string, operands: ASTNode[]] {
  if (node.op === 'call') return node.args;
  const [name, receiver, operands] = node.args;
  const isNamespace = receiver.op === 'id' && receiver.args === 'base64' && /^(en|de)code$/.test(name);
  return isNamespace ? [`base64.${name}`, operands] : [name, [receiver, ...operands]];
}
