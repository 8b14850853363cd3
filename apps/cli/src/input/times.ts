import { parseDuration } from '@forge/domain';
import { InvalidArgumentError } from 'commander';

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+)\s*(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Date would read 03/04/2027 one way for everyone, and February 30 as a day in March. */
export function isoTime(text: string): string {
  const [, day = '', time = '00:00', zone = 'Z'] = ISO_TIME.exec(text.trim()) ?? [];
  const read = new Date(`${day}T${time}${zone.toUpperCase()}`);
  if (!Number.isNaN(read.getTime()) && new Date(day).toISOString().startsWith(day)) return read.toISOString();
  throw new InvalidArgumentError(
    'Write an ISO time, such as 2027-03-14T00:00:00Z. Without an offset it is UTC.',
  );
}

export function isoTimeOrAge(text: string): string {
  try {
    return ISO_TIME.test(text.trim())
      ? isoTime(text)
      : new Date(Date.now() - parseDuration(text)).toISOString();
  } catch {
    throw new InvalidArgumentError(
      'Give a time such as 2027-01-31 or 2027-01-31T09:00Z, or an age such as 2h or 7d.',
    );
  }
}
