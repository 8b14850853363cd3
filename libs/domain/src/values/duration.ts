import { LIMITS } from '../limits';
import { ValueError } from './value-error';

const UNIT_MS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export const DURATION_PATTERN = /^(\d+(\.\d+)?(ms|s|m|h|d|w))+$/;
export const DURATION_HINT = 'write a duration such as 30s, 5m, 2h, 3d or 1d12h';

/** The milliseconds in a duration such as `1d12h`. */
export function parseDuration(text: string): number {
  if (!DURATION_PATTERN.test(text)) throw new ValueError(`"${text}" is not a duration: ${DURATION_HINT}`);
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  }
  if (total > LIMITS.durationMs) {
    throw new ValueError(`${text} is longer than the limit of ${formatDuration(LIMITS.durationMs)}`);
  }
  return Math.round(total);
}

/** The exact inverse of `parseDuration`, in days and below. */
export function formatDuration(ms: number): string {
  let rest = Math.max(0, Math.round(ms));
  let text = '';
  for (const unit of ['d', 'h', 'm', 's', 'ms'] as const) {
    const amount = Math.floor(rest / UNIT_MS[unit]);
    if (amount > 0) text += `${amount}${unit}`;
    rest %= UNIT_MS[unit];
  }
  return text || '0s';
}
