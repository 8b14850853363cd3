import { LIMITS } from '../limits';
import { ExactNumber, isLossyNumber, isNumeral } from './exact-number';
import { isBranch, type Json } from './json';
import { MASK } from './raw-json';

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

/** Any numeral that a JavaScript number would change has many digits, or a long exponent. */
const MAY_BE_LOSSY = /[\d.]{16}|\d[eE][+-]?\d{3}/;

/** JSON, or whole lines of it, that any parser can read without rounding. `unmaskNumbers` takes what it gives. */
export function maskNumbers(text: string): string {
  return markNumerals(text, MASK, isLossyNumber);
}

/** Turns each long numeral that `picks` picks into a string that starts with `mark`. */
export function markNumerals(text: string, mark: string, picks: (numeral: string) => boolean): string {
  if (!MAY_BE_LOSSY.test(text)) return text;
  let masked = '';
  let copied = 0;
  for (const token of tokensOf(text)) {
    if (!picks(token.text)) continue;
    masked += `${text.slice(copied, token.end - token.text.length)}"${mark}${token.text}"`;
    copied = token.end;
  }
  return masked + text.slice(copied);
}

/** Changes the value in place. It does not recurse, as nothing has checked the depth yet. */
export function unmaskNumbers<T>(value: T): T {
  const root = { value };
  const pending: object[] = [root];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const [key, child] of Object.entries<unknown>(holder as Record<string, unknown>)) {
      if (isBranch(child)) pending.push(child);
      else if (typeof child === 'string' && child.startsWith(MASK))
        Reflect.set(holder, key, new ExactNumber(child.slice(MASK.length)));
    }
  }
  return root.value;
}

/** As `JSON.parse`, but no number loses a digit. */
export function parseJson(text: string): Json {
  // Parsed as it is even so, because masking would make a bare numeral pass for a key.
  const value = JSON.parse(text) as Json;
  const masked = maskNumbers(text);
  return masked.length === text.length ? value : unmaskNumbers(JSON.parse(masked) as Json);
}

/** The value that a text spells, or undefined if it is not JSON or is too deep. */
export function parseJsonText(source: string): Json | undefined {
  const text = source.trim();
  if (!/^[[{"\d\-tfn]/.test(text)) return undefined;
  let depth = 0;
  for (const token of tokensOf(text)) if ((depth += depthChange(token)) > LIMITS.valueDepth) return undefined;
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** For text that may or may not be JSON. One that only looks like a number, such as `1.10` or `12e3`, stays text. */
export function valueOfText(text: string): Json {
  const value = parseJsonText(text);
  if (value === undefined || value instanceof ExactNumber) return text;
  return typeof value === 'number' && String(value) !== text.trim() ? text : value;
}

/** The numeral of a text that `valueOfText` keeps only for its spelling, such as `12.50`. */
export function speltNumeral(value: unknown): string | undefined {
  const text = typeof value === 'string' && value.length < 100 ? value.trim() : '';
  return isNumeral(text) && /[.e]/i.test(text) && String(Number(text)) !== text ? text : undefined;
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
