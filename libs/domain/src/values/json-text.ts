import { LIMITS } from '../limits';
import type { Json } from './json';

interface Token {
  text: string;
  end: number;
}

/** A reply with more bracketed asides than this is not an answer in JSON. */
const MAX_CANDIDATES = 1000;

function endOfString(text: string, from: number): number {
  for (let index = from; index < text.length; index++) {
    if (text[index] === '\\') index++;
    else if (text[index] === '"') return index + 1;
  }
  return text.length;
}

/** The brackets and numbers that are outside strings. */
function* tokensOf(text: string, from = 0): Generator<Token> {
  const pattern = /["[\]{}]|-?\d[\d.eE+-]*/g;
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === '"') pattern.lastIndex = endOfString(text, pattern.lastIndex);
    else yield { text: match[0], end: pattern.lastIndex };
  }
}

function depthChange(token: Token): number {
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

function withoutReasoning(reply: string): string {
  let text = reply.trimStart();
  for (let open; (open = /^<(think|thinking|reasoning)>/.exec(text));) {
    const close = `</${open[1]}>`;
    const end = text.indexOf(close);
    text = end < 0 ? '' : text.slice(end + close.length).trimStart();
  }
  // Some chat templates write the opening tag themselves.
  const close = /<\/think>\r?\n/.exec(text);
  return close ? text.slice(close.index + close[0].length) : text;
}

function* fencedBlocks(text: string): Generator<string> {
  let start: number | undefined;
  for (const fence of text.matchAll(/^[ \t]*```[^`\n]*$/gm)) {
    if (start !== undefined) yield text.slice(start, fence.index);
    start = start === undefined ? fence.index + fence[0].length : undefined;
  }
}

/** Outermost spans only: a piece of a broken or unfinished answer must not pass for the answer. */
function* bracketedSpans(text: string): Generator<string> {
  const opening = /\{\s*(?:["'}]|\w+\s*:)|\[\s*(?:["[\]{\d-]|true|false|null)/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    let depth = 0;
    for (const token of tokensOf(text, match.index)) {
      depth += depthChange(token);
      opening.lastIndex = token.end;
      if (depth === 0) break;
    }
    if (depth > 0) return;
    yield text.slice(match.index, opening.lastIndex);
  }
}

function longestJson(candidates: Iterable<string>): Json | undefined {
  let best: { value: Json; length: number } | undefined;
  let tried = 0;
  for (const candidate of candidates) {
    if (best && candidate.length < best.length) continue;
    if (++tried > MAX_CANDIDATES) break;
    const value = parseJsonText(candidate);
    if (value !== undefined) best = { value, length: candidate.length };
  }
  return best?.value;
}

/** The document in a model's reply: what its code fence holds, else all that follows its reasoning. */
export function extractDocument(reply: string): string {
  const text = withoutReasoning(reply);
  // The outermost fence, as the document's own text may hold others, indented.
  const fences = [...text.matchAll(/^```[^`\n]*$/gm)];
  const [first, last] = [fences[0], fences.length > 1 ? fences.at(-1) : undefined];
  return first ? text.slice(first.index + first[0].length, last?.index) : text;
}

/** The JSON in a model's reply: bare, after its reasoning, in a code fence, or amid prose. */
export function extractJson(reply: string): Json | undefined {
  const text = withoutReasoning(reply);
  for (const candidates of [[text], fencedBlocks(text), bracketedSpans(text)]) {
    const value = longestJson(candidates);
    if (value !== undefined) return value;
  }
  return undefined;
}
