import { isJsonObject, type Json, type JsonObject } from '../values/json';
import { toText } from '../values/text';
import type { RunStatus } from './statuses';

export const BULK_ACTIONS = ['retry', 'cancel'] as const;
export type BulkAction = (typeof BULK_ACTIONS)[number];

/** While it is `checking` or `ready` it is a preview, and has changed nothing. */
export const BULK_STATUSES = ['checking', 'ready', 'running', 'finished', 'stopped'] as const;
export type BulkStatus = (typeof BULK_STATUSES)[number];

/**
 * How one run stands in a bulk operation. The preview finds it `ready`, `risky` if its retry could repeat a side effect, or
 * `skipped` if it cannot be done at all. A risky one that nobody accepted is `heldBack`.
 */
export const BULK_STATES = ['unchecked', 'ready', 'risky', 'done', 'heldBack', 'skipped'] as const;
export type BulkState = (typeof BULK_STATES)[number];

export function pathOfBulk(id: string): string {
  return `/runs/bulk/${id}`;
}

const TAKEN: Record<BulkAction, RunStatus[]> = {
  retry: ['failed', 'rejected', 'cancelled'],
  cancel: ['queued', 'running', 'waiting'],
};

/** Of the statuses that a filter asks for, those that the action can take. */
export function statusesOfBulk(action: BulkAction, asked?: RunStatus[] | null): RunStatus[] {
  if (asked?.length) return asked.filter((status) => TAKEN[action].includes(status));
  // A person has said no to a rejected or cancelled run, so those are retried only when asked for.
  return action === 'retry' ? ['failed'] : TAKEN.cancel;
}

/** Such as `of: refund; status: failed; labels: order=1001`. */
export function describeFilter(filter: JsonObject): string {
  const show = (value: Json): string =>
    isJsonObject(value)
      ? Object.entries(value)
          .map(([name, text]) => `${name}=${toText(text)}`)
          .join(', ')
      : [value].flat().map(toText).join(', ');
  return Object.entries(filter)
    .flatMap(([name, value]) =>
      value && show(value) ? `${name}${value === true ? '' : `: ${show(value)}`}` : [],
    )
    .join('; ');
}
