import type { Json } from './json';
import { depthChange, parseJsonText, tokensOf } from './json-text';

/** A reply with more bracketed asides than this is not an answer in JSON. */
const MAX_CANDIDATES = 1000;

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
