const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const relative = new Intl.RelativeTimeFormat('en', { style: 'long' });

const RELATIVE_UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['year', 365 * DAY],
  ['month', 30 * DAY],
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
];

/** A length of time, in its two largest units. */
export function formatSpan(ms: number): string {
  const time = Math.max(0, Math.round(ms));
  const pair = (large: number, largeName: string, small: number, smallName: string): string => {
    const rest = Math.floor((time % large) / small);
    return `${Math.floor(time / large)}${largeName}${rest > 0 ? ` ${rest}${smallName}` : ''}`;
  };
  if (time >= DAY) return pair(DAY, 'd', HOUR, 'h');
  if (time >= HOUR) return pair(HOUR, 'h', MINUTE, 'm');
  if (time >= MINUTE) return pair(MINUTE, 'm', SECOND, 's');
  if (time >= 10 * SECOND) return `${Math.floor(time / SECOND)}s`;
  return time >= SECOND ? `${Math.floor(time / 100) / 10}s` : `${time}ms`;
}

/** A time that is `offset` milliseconds from now. */
export function formatRelative(offset: number): string {
  const unit = RELATIVE_UNITS.find(([, size]) => Math.abs(offset) >= size);
  if (unit) return relative.format(Math.trunc(offset / unit[1]), unit[0]);
  // A little ahead is only a clock that differs from the server's.
  return offset > 15 * SECOND ? 'in under a minute' : 'just now';
}

export function formatCount(count: number, noun?: string): string {
  const number = count.toLocaleString('en');
  return noun ? `${number} ${noun}${count === 1 ? '' : 's'}` : number;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
