import type { ASTNode } from '@marcbachmann/cel-js';
import { compilePattern } from '../pattern';
import type { Read } from '../scope';
import { didYouMean } from '../suggest';
import { ValueError } from '../value-error';
import { FUNCTION_NAMES } from './functions';
import { calleeOf, childrenOf, macroOf, type NodeOf, parseExpression, sourceOf, TYPE_NAMES } from './syntax';
import { compileExtractor } from './text';

/** A read, with the place in the text of its key, or of its name if it has no key. */
export interface Mention extends Read {
  start: number;
  end: number;
}

type OnCall = ((node: NodeOf<'call' | 'rcall'>) => void) | undefined;

function checkCall(node: NodeOf<'call' | 'rcall'>): void {
  const [name] = calleeOf(node);
  if (!FUNCTION_NAMES.has(name)) {
    throw new ValueError(`there is no function "${name}"${didYouMean(name, FUNCTION_NAMES)}`);
  }
  if (name === 'sortBy') throw new ValueError('write it as LIST.sortBy(x, x.field)');
  const last = childrenOf(node).at(-1);
  if (last?.op !== 'value' || typeof last.args !== 'string') return;
  if (name === 'matches') compilePattern(last.args);
  if (name === 'extract') compileExtractor(last.args);
}

/** A date, a postcode or a telephone number without its quotes would be worked out as a number. */
function checkLiterals(node: ASTNode): void {
  const text = node.op === 'value' || node.op === '-' ? sourceOf(node) : '';
  if (/^(\d{4}-\d\d-\d\d|\d{3}-\d{3}-\d{4}|(\d+-)*0\d+(-\d+)*)$/.test(text))
    throw new ValueError(
      `${text} would be worked out as a number. Text in CEL takes quotes of its own: "'${text}'"`,
    );
  for (const child of childrenOf(node)) checkLiterals(child);
}

export function spanOf(node: ASTNode, word: string): Pick<Mention, 'start' | 'end'> {
  const start = node.start + sourceOf(node).lastIndexOf(word);
  return { start, end: start + word.length };
}

/** `a.key`, `a["key"]` and `"key" in a`. */
export function keyedAccess(node: ASTNode): { holder: ASTNode; key: string; writtenIn: ASTNode } | undefined {
  if (node.op === '.' || node.op === '.?')
    return { holder: node.args[0], key: node.args[1], writtenIn: node };
  if (node.op !== '[]' && node.op !== '[?]' && node.op !== 'in') return undefined;
  const [holder, index] = node.op === 'in' ? [node.args[1], node.args[0]] : node.args;
  if (index.op !== 'value' || typeof index.args !== 'string') return undefined;
  return sourceOf(index).includes(index.args) ? { holder, key: index.args, writtenIn: index } : undefined;
}

/** `a.key` or `a["key"]`, and nothing deeper. */
function isKeyOfName(node: ASTNode): boolean {
  return (node.op === '.' || node.op === '[]') && keyedAccess(node)?.holder.op === 'id';
}

function inNode(node: ASTNode, bound: string[], onCall: OnCall): Mention[] {
  const macro = macroOf(node);
  if (macro) {
    const inner = macro.bodies.flatMap((body) => inNode(body, [...bound, macro.variable], onCall));
    return [...inNode(macro.source, bound, onCall), ...inner];
  }
  if (node.op === 'call' || node.op === 'rcall') {
    onCall?.(node);
    const [name, operands] = calleeOf(node);
    const mentions = operands.flatMap((operand) => inNode(operand, bound, onCall));
    const isProbe = name === 'has' && operands.every(isKeyOfName);
    return isProbe ? mentions.map((mention) => ({ ...mention, isProbe })) : mentions;
  }
  const access = keyedAccess(node);
  const root = access?.holder ?? node;
  if (root.op !== 'id') return childrenOf(node).flatMap((child) => inNode(child, bound, onCall));
  if (bound.includes(root.args)) return [];
  const name = root.args;
  if (!access || name === 'previous') return [{ name, key: undefined, ...spanOf(root, name) }];
  return [{ name, key: access.key, ...spanOf(access.writtenIn, access.key) }];
}

/** Where an expression reads what. `previous` never has a key. Throws if it does not parse. */
export function mentionsInExpression(expression: string, onCall?: OnCall): Mention[] {
  return inNode(parseExpression(expression), TYPE_NAMES, onCall);
}

/** The names that an expression reads. Throws if it could never be evaluated. */
export function readsOfExpression(expression: string): Read[] {
  checkLiterals(parseExpression(expression));
  return mentionsInExpression(expression, checkCall);
}
