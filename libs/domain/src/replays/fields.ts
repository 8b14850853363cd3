import { LIMITS } from '../limits';
import { canonicalJson, childOf, isBranch, type Json } from '../values/json';
import { parseJsonText } from '../values/json-text';
import { cutText } from '../values/text';

/** One place in a value, such as `body.amount`. A side that has nothing there is left out. */
export interface FieldChange {
  path: string;
  before?: Json;
  after?: Json;
}

/** How much of what two long texts share is shown before the place where they part. */
const LEAD_CHARS = 80;

export function isSameValue(a: unknown, b: unknown): boolean {
  return a === undefined || b === undefined ? a === b : canonicalJson(a as Json) === canonicalJson(b as Json);
}

/** A request's body and a model's reply are often the text of an object. */
function opened(value: Json | undefined): Json | undefined {
  const parsed = typeof value === 'string' && /^\s*[[{]/.test(value) ? parseJsonText(value) : undefined;
  return parsed ?? value;
}

function shortened(path: string, before: Json | undefined, after: Json | undefined): FieldChange {
  const textOf = (value: Json | undefined): string =>
    typeof value === 'string' ? value : JSON.stringify(value ?? '');
  const [old, next] = [textOf(before), textOf(after)];
  let shared = 0;
  while (shared < old.length && old[shared] === next[shared]) shared++;
  const from = Math.max(0, shared - LEAD_CHARS);
  const short = (value: Json, text: string): Json =>
    text.length <= LIMITS.replayValueChars
      ? value
      : cutText(`${from > 0 ? '…' : ''}${text.slice(from)}`.toWellFormed(), LIMITS.replayValueChars);
  return {
    path: cutText(path, LIMITS.replayValueChars),
    ...(before !== undefined && { before: short(before, old) }),
    ...(after !== undefined && { after: short(after, next) }),
  };
}

function* walk(path: string, before: Json | undefined, after: Json | undefined): Generator<FieldChange> {
  if (isSameValue(before, after)) return;
  const [old, next] = typeof before === typeof after ? [opened(before), opened(after)] : [before, after];
  const isAlike = isBranch(old) && isBranch(next) && Array.isArray(old) === Array.isArray(next);
  if (!isAlike || isSameValue(old, next)) {
    yield shortened(path, before, after);
    return;
  }
  for (const key of new Set([...Object.keys(old), ...Object.keys(next)])) {
    const below = Array.isArray(old) ? `${path}[${key}]` : path ? `${path}.${key}` : key;
    yield* walk(below, childOf(old, key), childOf(next, key));
  }
}

/** The first places where the two differ. Empty only if they are equal. */
export function changedFields(before: Json | undefined, after: Json | undefined): FieldChange[] {
  const changes: FieldChange[] = [];
  for (const change of walk('', before, after)) if (changes.push(change) >= LIMITS.replayFields) break;
  return changes;
}
