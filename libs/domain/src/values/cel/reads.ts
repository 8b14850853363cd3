import type { ASTNode } from '@marcbachmann/cel-js';
import { compilePattern } from '../pattern';
import type { Read } from '../scope';
import { didYouMean } from '../suggest';
import { ValueError } from '../value-error';
import { FUNCTION_NAMES } from './functions';
import { childrenOf, macroOf, type NodeOf, parseExpression, TYPE_NAMES } from './syntax';

function writtenKey(node: ASTNode): string | undefined {
  if (node.op === '.' || node.op === '.?') return node.args[1];
  if (node.op !== '[]' && node.op !== '[?]') return undefined;
  const [, index] = node.args;
  return index.op === 'value' && typeof index.args === 'string' ? index.args : undefined;
}

function checkCall(node: NodeOf<'call' | 'rcall'>): void {
  const [name] = node.args;
  if (!FUNCTION_NAMES.has(name)) {
    throw new ValueError(`there is no function "${name}"${didYouMean(name, FUNCTION_NAMES)}`);
  }
  const last = childrenOf(node).at(-1);
  if (name === 'matches' && last?.op === 'value' && typeof last.args === 'string') compilePattern(last.args);
}

function readsOf(node: ASTNode, bound: string[]): Read[] {
  const macro = macroOf(node);
  if (macro) {
    const inner = macro.bodies.flatMap((body) => readsOf(body, [...bound, macro.variable]));
    return [...readsOf(macro.source, bound), ...inner];
  }
  if (node.op === 'call' || node.op === 'rcall') checkCall(node);
  const children = childrenOf(node);
  const key = writtenKey(node);
  const root = key === undefined ? node : children[0];
  if (root?.op === 'id') return bound.includes(root.args) ? [] : [{ name: root.args, key }];
  return children.flatMap((child) => readsOf(child, bound));
}

/** The names that an expression reads. Throws if it could never be evaluated. */
export function readsOfExpression(expression: string): Read[] {
  return readsOf(parseExpression(expression), TYPE_NAMES);
}
