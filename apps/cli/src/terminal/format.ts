import { formatDuration, type Json } from '@forge/domain';
import { safeJson, type Style, styled, type Styled } from './text';

const SECOND = 1000;
const UNITS: [string, number][] = [
  ['d', 86_400 * SECOND],
  ['h', 3600 * SECOND],
  ['m', 60 * SECOND],
  ['s', SECOND],
];

const STATUS_STYLES: Partial<Record<string, Style>> = {
  running: 'cyan',
  waiting: 'yellow',
  pending: 'yellow',
  succeeded: 'green',
  passed: 'green',
  accepted: 'green',
  approved: 'green',
  takenAsDone: 'green',
  failed: 'red',
  rejected: 'red',
  denied: 'red',
  expired: 'red',
};

/** Of a run, a step, a call or an approval. */
export function formatStatus(status: string): Styled {
  return styled(STATUS_STYLES[status] ?? 'dim', status);
}

/** Such as "5m ago" or "in 3d". */
export function relativeTime(time: string, now = Date.now()): string {
  const offset = Date.parse(time) - now;
  const unit = UNITS.find(([, size]) => Math.abs(offset) >= size);
  if (!unit) return 'now';
  const span = `${Math.round(Math.abs(offset) / unit[1])}${unit[0]}`;
  return offset < 0 ? `${span} ago` : `in ${span}`;
}

/** How long something took, or has taken so far. */
export function timeTaken({
  startedAt,
  endedAt,
}: {
  startedAt: string | null;
  endedAt: string | null;
}): string {
  if (!startedAt) return '';
  const ms = (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt);
  if (ms < SECOND) return formatDuration(ms);
  if (ms < 10 * SECOND) return `${(ms / SECOND).toFixed(1)}s`;
  const precision = UNITS[UNITS.findIndex(([, size]) => ms >= size) + 1]?.[1] ?? SECOND;
  return formatDuration(ms - (ms % precision));
}

export function formatValue(value: Json): string {
  return typeof value === 'string' ? value : safeJson(value, 2);
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
