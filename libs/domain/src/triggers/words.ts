import cronstrue from 'cronstrue';
import { formatDuration, parseDuration } from '../values/duration';
import { parseCron } from './cron';
import type { Timing } from './slots';

const UNITS: Record<string, string> = { d: 'day', h: 'hour', m: 'minute', s: 'second' };

function describeInterval(every: string): string {
  const parts = [...formatDuration(parseDuration(every)).matchAll(/(\d+)(\w)/g)].map(
    ([, amount, unit = '']) => `${amount} ${UNITS[unit]}${amount === '1' ? '' : 's'}`,
  );
  return `Every ${parts.length === 1 ? parts.join('').replace(/^1 /, '') : parts.join(' ')}`;
}

export function describeTiming({ cron, every = '', timezone = 'UTC' }: Timing): string {
  if (cron === undefined) return describeInterval(every);
  const { text, eitherDay } = parseCron(cron);
  const words = cronstrue.toString(text, { use24HourTimeFormat: true, logicalAndDayFields: !eitherDay });
  const daily = /^At \d/.test(words) && text.endsWith(' * * *') ? ', every day' : '';
  return `${words}${daily} (${timezone})`;
}
