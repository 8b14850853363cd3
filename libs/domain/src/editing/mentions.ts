import type { ASTNode } from '@marcbachmann/cel-js';
import { partsOf, type Runnable } from '../definitions/kinds';
import type { Part, Path } from '../definitions/parts';
import { childrenOf, macroOf, parseExpression, sourceOf } from '../values/cel/syntax';
import { isScopeName, type Read } from '../values/scope';
import { ValueError } from '../values/value-error';
import { withValue } from './paths';

type Language = 'template' | 'expression';

/** A read, with the place in the text of its key, or of its name if it has no key. */
export interface Mention extends Read {
  start: number;
  end: number;
}

const PLACEHOLDER = /\\\{\{|\{\{(\s*)([\w-]+)(?:\.([\w-]+))?[^{}]*\}\}/g;

function inTemplate(text: string): Mention[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(({ 1: space = '', 2: name, 3: key, index }): Mention[] => {
    if (name === undefined) return [];
    const start = index + 2 + space.length;
    const end = start + name.length;
    if (!isScopeName(name)) return [{ name: 'vars', key: name, start, end }];
    if (!key || name === 'previous') return [{ name, key: undefined, start, end }];
    return [{ name, key, start: end + 1, end: end + 1 + key.length }];
  });
}

function spanOf(node: ASTNode, word: string): Pick<Mention, 'start' | 'end'> {
  const start = node.start + sourceOf(node).lastIndexOf(word);
  return { start, end: start + word.length };
}

/** `a.key`, `a["key"]` and `"key" in a`. */
function keyedAccess(node: ASTNode): { holder: ASTNode; key: string; writtenIn: ASTNode } | undefined {
  if (node.op === '.' || node.op === '.?')
    return { holder: node.args[0], key: node.args[1], writtenIn: node };
  if (node.op !== '[]' && node.op !== '[?]' && node.op !== 'in') return undefined;
  const [holder, index] = node.op === 'in' ? [node.args[1], node.args[0]] : node.args;
  if (index.op !== 'value' || typeof index.args !== 'string') return undefined;
  return sourceOf(index).includes(index.args) ? { holder, key: index.args, writtenIn: index } : undefined;
}

function inNode(node: ASTNode, bound: string[]): Mention[] {
  const macro = macroOf(node);
  if (macro) {
    const inner = macro.bodies.flatMap((body) => inNode(body, [...bound, macro.variable]));
    return [...inNode(macro.source, bound), ...inner];
  }
  const access = keyedAccess(node);
  const root = access?.holder ?? node;
  if (root.op !== 'id') return childrenOf(node).flatMap((child) => inNode(child, bound));
  if (bound.includes(root.args)) return [];
  const name = root.args;
  if (!access || name === 'previous') return [{ name, key: undefined, ...spanOf(root, name) }];
  return [{ name, key: access.key, ...spanOf(access.writtenIn, access.key) }];
}

/** What a text reads. `previous` never has a key, and an expression that does not parse reads nothing. */
export function mentionsIn(text: string, language: Language): Mention[] {
  if (language === 'template') return inTemplate(text);
  try {
    return inNode(parseExpression(text), []);
  } catch (error) {
    if (error instanceof ValueError) return [];
    throw error;
  }
}

export function mentionsOf(part: Part): Mention[] {
  return part.is === 'template' || part.is === 'expression' ? mentionsIn(part.text, part.is) : [];
}

/** Writes what `replace` gives in place of each mention in these parts of a value. */
export function rewrite<T>(
  value: T,
  parts: Part[],
  replace: (mention: Mention, language: Language) => string | undefined,
): T {
  let result = value;
  for (const part of parts) {
    if (part.is !== 'template' && part.is !== 'expression') continue;
    let { text } = part;
    for (const mention of mentionsOf(part).sort((a, b) => b.start - a.start)) {
      const word = replace(mention, part.is);
      if (word !== undefined) text = text.slice(0, mention.start) + word + text.slice(mention.end);
    }
    if (text !== part.text) result = withValue(result, part.path, text);
  }
  return result;
}

const isVariable = ({ name, key }: Mention, variable: string): boolean => name === 'vars' && key === variable;

export function usersOfVariable(draft: Runnable, variable: string): Path[] {
  return partsOf(draft)
    .filter((part) => mentionsOf(part).some((mention) => isVariable(mention, variable)))
    .map(({ path }) => path);
}

/** `to` must have no `nameFault`. The variable keeps its place in the order. */
export function renameVariable(draft: Runnable, from: string, to: string): Runnable {
  const entries = Object.entries(draft.variables ?? {});
  return {
    ...rewrite(draft, partsOf(draft), (mention) => (isVariable(mention, from) ? to : undefined)),
    variables: Object.fromEntries(entries.map(([name, variable]) => [name === from ? to : name, variable])),
  };
}
