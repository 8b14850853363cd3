import { z } from 'zod';
import { objectOf, stringOf } from '../../values/json';
import { duration, identifier, timeout } from '../fields';
import { type Draft, errorIf, target } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

const eventWait = z.strictObject({
  event: identifier.describe('Outside systems post it to {{events.NAME.url}}'),
  timeout: timeout.optional(),
  onTimeout: identifier.optional().describe('The step to go to. Without it, a time-out fails the step'),
});
type EventWait = z.infer<typeof eventWait>;

export const wait = defineStep({
  schema: z.strictObject({ ...heading, wait: z.union([duration, eventWait]), ...common }),
  parts: (step) => {
    if (typeof step.wait !== 'object') return [];
    const endless = !('timeout' in step.wait) && !('timeout' in step);
    return [
      ...target(['wait', 'onTimeout'], step.wait.onTimeout),
      ...errorIf(
        'onTimeout' in step.wait && endless,
        ['wait', 'onTimeout'],
        '"onTimeout" has no effect without "timeout"',
      ),
      ...errorIf(
        'each' in step,
        ['each'],
        'a wait for an event takes no "each": call a workflow that waits, once for each item',
      ),
    ];
  },
  summary: ({ wait }) => stringOf(wait) || `for the event ${stringOf(objectOf(wait).event)}`,
  guide: '`wait`: a duration such as 30s, 2h or 3d.',
});

function waitedEventOf(step: object | undefined): string | undefined {
  const { wait } = (step ?? {}) as { wait?: string | Draft<EventWait> };
  return typeof wait === 'object' ? wait.event : undefined;
}

/** The events that a definition's steps wait for. */
export function eventNamesOf({ steps = [] }: { steps?: (object | undefined)[] }): string[] {
  return [...new Set(steps.flatMap((step) => waitedEventOf(step) ?? []))];
}
