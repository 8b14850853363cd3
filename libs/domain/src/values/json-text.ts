import { LIMITS } from '../limits';
import type { Json } from './json';

interface Token {
  text: string;
  end: number;
}

function endOfString(text: string, from: number): number {
  for (let index = from; index < text.length; index++) {
    if (text[index] === '\\') index++;
    else if (text[index] === '"') return index + 1;
  }
  return text.length;
}

/** The brackets and numbers that are outside strings. */
export function* tokensOf(text: string, from = 0): Generator<Token> {
  const pattern = /["[\]{}]|-?\d[\d.eE+-]*/g;
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === '"') pattern.lastIndex = endOfString(text, pattern.lastIndex);
    else yield { text: match[0], end: pattern.lastIndex };
  }
}

export function depthChange(token: Token): number {
  if (token.text === '{' || token.text === '[') return 1;
  return token.text === '}' || token.text === ']' ? -1 : 0;
}

/** Whether reading this numeral as a number would change more than a far decimal place. */
export function isLossyNumber(numeral: string): boolean {
  const value = Number(numeral);
  if (Number.isNaN(value)) return false;
  if (value === 0) return /^[^eE]*[1-9]/.test(numeral);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  return !Number.isFinite(value) || (!/e/i.test(numeral) && String(value) !== numeral);
}

function tryParse(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/**
 * The value that a text spells, or undefined if it is not JSON or is too deep. A number that would be rounded,
 * such as a 64-bit id, becomes a string of its digits; one that stands alone stays text.
 */
export function parseJsonText(source: string): Json | undefined {
  const text = source.trim();
  if (!/^[[{"\d\-tfn]/.test(text)) return undefined;
  let depth = 0;
  let quoted = '';
  let copied = 0;
  for (const token of tokensOf(text)) {
    const change = depthChange(token);
    depth += change;
    if (depth > LIMITS.valueDepth) return undefined;
    if (change !== 0 || !isLossyNumber(token.text)) continue;
    if (depth === 0) return undefined;
    quoted += `${text.slice(copied, token.end - token.text.length)}"${token.text}"`;
    copied = token.end;
  }
  const value = tryParse(text);
  return value === undefined || copied === 0 ? value : tryParse(quoted + text.slice(copied));
}

/** Reads text as the object or list that it spells, parsing each text once. Other values pass through. */
export function structureReader(): <T>(value: T) => T | Json {
  const parsed = new Map<string, Json>();
  return (value) => {
    if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
    if (!parsed.has(value)) parsed.set(value, parseJsonText(value) ?? value);
    return parsed.get(value) ?? value;
  };
}
