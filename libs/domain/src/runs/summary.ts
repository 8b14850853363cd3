import type { JsonObject } from '../values';
import type { ApprovalCard, Preview } from './approvals';

const SUMMARY_LENGTH = 200;

/** The start of a text, as one line. */
export function firstLine(text: string, maxLength: number = SUMMARY_LENGTH): string {
  const line = text
    .slice(0, 4 * maxLength)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const whole = line.length <= maxLength && text.length <= 4 * maxLength;
  return whole ? line : `${line.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

function fieldsOf(values: JsonObject | undefined, lead: string): string {
  const fields = Object.entries(values ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return fields.length > 0 ? lead + fields.join(', ') : '';
}

function describe({ tool, args, http, call, prompt, wait, event, values, notify }: Preview): string {
  if (tool) return `Call ${tool}${fieldsOf(args, ' with ')}`;
  if (http) return `Send ${http.method} ${http.url}${http.body ? ` with ${http.body}` : ''}`;
  if (notify) return `Post to ${notify.channel}: ${notify.text}`;
  if (event) return `Wait for the event ${event}`;
  if (call) return `Run ${call}`;
  if (prompt !== undefined) return `Ask the model: ${prompt}`;
  if (wait) return `Wait ${wait}`;
  return values ? `Set${fieldsOf(values, ' ')}` : 'Let the run go on';
}

/** One line that says what an approval is about. */
export function summarize({ message, previews, items }: ApprovalCard): string {
  const action = describe(previews[0] ?? {});
  return firstLine(
    message?.trim() || (items === undefined ? action : `For ${items} items, the first being: ${action}`),
  );
}
