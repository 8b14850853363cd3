import { z } from 'zod';
import { messageOf } from '../../errors';
import { readTimestamp } from '../../values/cel/time';
import { DURATION_HINT, DURATION_PATTERN } from '../../values/duration';
import { objectOf, stringOf } from '../../values/json';
import { hasPlaceholder } from '../../values/template';
import { duration, identifier, template, timeout } from '../fields';
import { type Unchecked, errorIf, type Part, target, templates } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';
import { flatSteps, type HasSteps } from './tree';

/** Text with a placeholder can be checked only once it is filled. */
function orTemplate(literal: z.ZodString): z.ZodString {
  return z
    .string(DURATION_HINT)
    .regex(new RegExp(`${DURATION_PATTERN.source}|\\{\\{`), { error: DURATION_HINT, abort: true })
    .superRefine((text, context) => {
      const issue = hasPlaceholder(text) ? undefined : literal.safeParse(text).error?.issues[0];
      if (issue) context.addIssue(issue.message);
    });
}

const untilWait = z.strictObject({ until: template.min(1).describe('An ISO time with its offset') });

function untilParts(until: string | undefined): Part[] {
  try {
    if (until !== undefined && !hasPlaceholder(until)) readTimestamp(until);
    return templates(['wait', 'until'], until);
  } catch (error) {
    return errorIf(true, ['wait', 'until'], messageOf(error));
  }
}

const eventWait = z.strictObject({
  event: identifier.describe("The event's name. Outside systems post it to `{{events.NAME.url}}`"),
  timeout: orTemplate(timeout)
    .optional()
    .describe('How long to wait for the event: a duration, or a template that gives one'),
  onTimeout: identifier.optional().describe('The step to go to. Without it, a time-out fails the step'),
});
type EventWait = z.infer<typeof eventWait>;

export const wait = defineStep({
  schema: z.strictObject({
    ...heading,
    wait: z
      .union([orTemplate(duration), eventWait, untilWait])
      .describe(
        'Waits for [a duration, a time](definitions.md#waits) or [an event](requests.md#events). Only an event gives an output, which is its body',
      ),
    ...common,
  }),
  parts: (step) => {
    if (typeof step.wait !== 'object') return templates(['wait'], step.wait);
    if ('until' in step.wait) return untilParts(step.wait.until);
    const event: Unchecked<EventWait & z.infer<typeof untilWait>> = step.wait;
    const endless = !('timeout' in step.wait) && !('timeout' in step);
    return [
      ...templates(['wait', 'timeout'], event.timeout),
      ...target(['wait', 'onTimeout'], event.onTimeout),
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
  summary({ wait }) {
    const { until, event } = objectOf(wait);
    return (
      stringOf(wait) ||
      (until === undefined ? `for the event ${stringOf(event)}` : `until ${stringOf(until)}`)
    );
  },
  guide:
    '`wait`: a duration such as 30s, 2h or 3d, or `{until: an ISO time with its offset}`. Either can be a placeholder.',
});

export function waitedEventOf(step: object | undefined): string | undefined {
  const { wait } = (step ?? {}) as { wait?: string | Unchecked<EventWait> };
  return typeof wait === 'object' ? wait.event : undefined;
}

/** The events that a definition's steps wait for. */
export function eventNamesOf(definition: HasSteps<object>): string[] {
  return [...new Set(flatSteps(definition).flatMap((step) => waitedEventOf(step) ?? []))];
}
