import { z } from 'zod';
import { messageOf } from '../../errors';
import { LIMITS } from '../../limits';
import { parseCron } from '../../triggers/cron';
import { OVERLAPS } from '../../triggers/names';
import { DURATION_PATTERN, formatDuration, parseDuration } from '../../values/duration';
import { didYouMean } from '../../values/suggest';
import { duration } from '../fields';
import { defineKind } from '../kind';
import { type Unchecked, errorIf, type Part } from '../parts';
import { triggerHead, triggerParts, triggerTail } from './trigger';

const scheduleSchema = z.strictObject({
  kind: z.literal('schedule'),
  ...triggerHead,
  cron: z
    .string()
    .max(1000)
    .optional()
    .describe('Five fields as in crontab, or `@hourly`, `@daily`, `@weekly`, `@monthly` or `@yearly`'),
  every: duration
    .optional()
    .describe('A true interval from when it was saved. It keeps its beat through pauses and other changes'),
  timezone: z
    .string()
    .max(100)
    .optional()
    .describe(
      'A region and city, such as `America/New_York`, or `UTC` (the default). Abbreviations such as `EST` are refused',
    ),
  catchUp: z
    .string()
    .refine(
      (text) => /^(never|always)$/.test(text) || DURATION_PATTERN.test(text),
      'write never, always, or a duration such as 2h',
    )
    .optional()
    .describe(
      'For times that passed while Forge was down: `never` (which allows 30 s), a duration, or `always`. By default only the latest runs, if it is up to an hour late',
    ),
  overlap: z
    .enum(OVERLAPS)
    .optional()
    .describe(
      'What to do while the run before, or its [clean-up](blocks.md#finally), goes on. Default: `allow`',
    ),
  ...triggerTail,
});
export type ScheduleDefinition = z.infer<typeof scheduleSchema>;

function faultOf(field: string, read: () => unknown): Part[] {
  try {
    read();
    return [];
  } catch (error) {
    return errorIf(true, [field], messageOf(error));
  }
}

/** The zone under the name that the time zone database gives it, if there is one. */
export function canonicalZone(zone: string): string | undefined {
  // EST and CST name different offsets to different people, and none follows the clock changes that they expect.
  if (!/^(UTC|GMT|[a-z]+\/[\w/+-]+)$/i.test(zone)) return undefined;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

function zoneParts(zone: string | undefined): Part[] {
  if (zone === undefined || canonicalZone(zone)) return [];
  const hint =
    didYouMean(zone, Intl.supportedValuesOf('timeZone')) ||
    ': write a region and city, such as Europe/Berlin, or UTC';
  return errorIf(true, ['timezone'], `there is no time zone "${zone}"${hint}`);
}

function intervalParts(every: string | undefined): Part[] {
  const ms = every === undefined ? LIMITS.shortestIntervalMs : parseDuration(every);
  const shortest = formatDuration(LIMITS.shortestIntervalMs);
  return ms < LIMITS.shortestIntervalMs
    ? errorIf(true, ['every'], `the time between runs must be at least ${shortest}`)
    : errorIf(ms % 1000 !== 0, ['every'], 'the time between runs cannot hold a part of a second');
}

function scheduleParts(unchecked: Unchecked<ScheduleDefinition>): Part[] {
  const { cron, every, timezone, catchUp = 'never' } = unchecked;
  return [
    ...errorIf(!('cron' in unchecked) && !('every' in unchecked), [], 'a schedule needs "cron" or "every"'),
    ...errorIf('cron' in unchecked && 'every' in unchecked, ['every'], 'give "cron" or "every", not both'),
    ...faultOf('cron', () => cron === undefined || parseCron(cron)),
    ...faultOf('catchUp', () => DURATION_PATTERN.test(catchUp) && parseDuration(catchUp)),
    ...intervalParts(every),
    ...zoneParts(timezone),
    ...triggerParts(unchecked, true),
  ];
}

export const schedule = { ...defineKind(scheduleSchema, scheduleParts), reads: ['vars', 'run'] };
