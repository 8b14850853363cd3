import { argsIn, describePreview } from '../effects';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '../values/json';
import { firstLine } from '../values/text';
import type { ApprovalCard } from './approvals';

const SUMMARY_LENGTH = 200;
const CHANGED_VALUE_LENGTH = 40;

/** Such as `amount: 900 (was 50)`, for each value that differs. */
function changesOf(before: Json | undefined, after: Json | undefined, path: string[] = []): string[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const names = new Set([...Object.keys(after), ...Object.keys(before)]);
    const at = (object: JsonObject, name: string): Json | undefined =>
      Object.hasOwn(object, name) ? object[name] : undefined;
    return [...names].flatMap((name) => changesOf(at(before, name), at(after, name), [...path, name]));
  }
  if (before !== undefined && after !== undefined && canonicalJson(before) === canonicalJson(after))
    return [];
  const show = (value: Json): string => firstLine(JSON.stringify(value), CHANGED_VALUE_LENGTH);
  const was = before === undefined ? '' : ` (was ${show(before)})`;
  return [`${path.join('.')}: ${after === undefined ? 'removed' : show(after)}${was}`];
}

/** What approvers have changed since it was first asked. Empty if nothing. */
function describeEdits(
  { previews, firstArgs, firstValues }: ApprovalCard,
  values: JsonObject | null,
): string {
  const edits = firstArgs ? changesOf(firstArgs, argsIn(previews[0]) ?? {}) : [];
  const answers = firstValues ? changesOf(firstValues, values ?? {}) : [];
  const sentence = (lead: string, changes: string[]): string[] =>
    changes.length > 0 ? [`${lead} ${changes.join(', ')}.`] : [];
  return [...sentence('Edited to', edits), ...sentence('Filled in with', answers)].join(' ');
}

/** The card's message. That was written before any edit, so it comes after what has changed. */
export function headlineOf(card: ApprovalCard, formValues: JsonObject | null = null): string | undefined {
  const edits = describeEdits(card, formValues);
  return edits && card.message ? `${edits}\n\nFirst asked: ${card.message}` : card.message;
}

/** One line that says what an approval is about. */
export function summarize(card: ApprovalCard, formValues: JsonObject | null = null): string {
  const { message, previews, items } = card;
  const action = describePreview(previews[0] ?? {});
  const whole = items === undefined ? action : `For ${items} items, the first being: ${action}`;
  const edits = firstLine(describeEdits(card, formValues), 0.6 * SUMMARY_LENGTH);
  if (!message?.trim()) return firstLine(`${edits} ${whole}`);
  return firstLine(edits ? `${edits} First asked: ${message.trim()}` : message.trim());
}

/** Stands in for an untrusted run's text, in a channel that takes none. */
export const WORDS_WITHHELD = 'The run is untrusted, so its own words are not sent here.';
