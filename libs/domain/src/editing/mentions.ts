import { partsOf, type Runnable } from '../definitions/kinds';
import { type Notation, type Part, type Path, templates } from '../definitions/parts';
import { type Mention, mentionsInExpression } from '../values/cel/reads';
import { mentionsInCode } from '../values/code/reads';
import { isScopeName } from '../values/scope';
import { ValueError } from '../values/value-error';
import { freshName } from './names';
import { withValue } from './paths';

const PLACEHOLDER = /\\\{\{|\{\{(\s*)([\w-]+)(?:\.([\w-]+))?[^{}]*\}\}/g;

function inTemplate(text: string): Mention[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(({ 1: space = '', 2: name, 3: key, index }): Mention[] => {
    if (name === undefined) return [];
    const start = index + 2 + space.length;
    const end = start + name.length;
    const variable = { name: 'vars', key: name, start, end };
    // Only the definition can tell which of the two it is.
    if (name === 'config' && key) return [variable, { name, key, start: end + 1, end: end + 1 + key.length }];
    if (!isScopeName(name)) return [variable];
    if (!key || name === 'previous') return [{ name, key: undefined, start, end }];
    return [{ name, key, start: end + 1, end: end + 1 + key.length }];
  });
}

/** What a text reads. `previous` never has a key, and text that does not parse reads nothing. */
export function mentionsIn(text: string, language: Notation): Mention[] {
  if (language === 'template') return inTemplate(text);
  try {
    return language === 'code' ? mentionsInCode(text) : mentionsInExpression(text);
  } catch (error) {
    if (error instanceof ValueError) return [];
    throw error;
  }
}

export function mentionsOf(part: Part): Mention[] {
  return hasText(part) ? mentionsIn(part.text, part.is) : [];
}

/** After a dot, CEL reads only a plain name, so any other takes brackets. */
export function spellKey(key: string): string {
  return freshName(key, []) === key ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export type TextPart = Extract<Part, { text: string }>;

export const hasText = (part: Part): part is TextPart => 'text' in part;

/** Writes each word in place of the stretch of the part's text that it names. */
export function respell<T>(
  value: T,
  part: TextPart,
  words: { start: number; end: number; word: string }[],
): T {
  let { text } = part;
  for (const { start, end, word } of words.toSorted((a, b) => b.start - a.start)) {
    const dotted = part.is !== 'template' && text[start - 1] === '.';
    text = text.slice(0, start - Number(dotted)) + (dotted ? spellKey(word) : word) + text.slice(end);
  }
  return text === part.text ? value : withValue(value, part.path, text);
}

/** Writes what `replace` gives in place of each mention in these parts of a value. */
export function rewrite<T>(
  value: T,
  parts: Part[],
  replace: (mention: Mention, language: Notation) => string | undefined,
): T {
  return parts.filter(hasText).reduce((result, part) => {
    const words = mentionsOf(part).flatMap((mention) => {
      const word = replace(mention, part.is);
      return word === undefined ? [] : { ...mention, word };
    });
    return respell(result, part, words);
  }, value);
}

const isVariable = ({ name, key }: Mention, variable: string): boolean => name === 'vars' && key === variable;

/** An agent's instructions are prose and no template, but their variables are filled in too. */
function partsWithVariables(edited: Runnable): Part[] {
  return [
    ...partsOf(edited),
    ...(edited.kind === 'agent' ? templates(['instructions'], edited.instructions) : []),
  ];
}

export function usersOfVariable(edited: Runnable, variable: string): Path[] {
  return partsWithVariables(edited)
    .filter((part) => mentionsOf(part).some((mention) => isVariable(mention, variable)))
    .map(({ path }) => path);
}

/** `to` must have no `nameFault`. The variable keeps its place in the order. */
export function renameVariable(edited: Runnable, from: string, to: string): Runnable {
  const entries = Object.entries(edited.variables ?? {});
  return {
    ...rewrite(edited, partsWithVariables(edited), (mention) => (isVariable(mention, from) ? to : undefined)),
    variables: Object.fromEntries(entries.map(([name, variable]) => [name === from ? to : name, variable])),
  };
}
