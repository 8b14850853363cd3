import { MOMENT_HINT, readIsoTime, readMoment } from '@forge/domain';
import { InvalidArgumentError } from 'commander';

export function isoTime(text: string): string {
  const read = readIsoTime(text);
  if (read) return read.start.toISOString();
  throw new InvalidArgumentError(
    'Write an ISO time, such as 2027-03-14T00:00:00Z. Without an offset it is UTC.',
  );
}

function edgeOf(text: string, edge: 'start' | 'end'): string {
  const read = readMoment(text, new Date());
  if (read) return read[edge].toISOString();
  throw new InvalidArgumentError(MOMENT_HINT);
}

export function isoTimeOrAge(text: string): string {
  return edgeOf(text, 'start');
}

/** For the end of a period, which includes the day that it names. */
export function endTimeOrAge(text: string): string {
  return edgeOf(text, 'end');
}
