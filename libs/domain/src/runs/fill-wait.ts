import type { StepOf } from '../definitions/steps';
import { LIMITS } from '../limits';
import { readTimestamp } from '../values/cel/time';
import { formatDuration, parseDuration } from '../values/duration';
import type { Scope } from '../values/scope';
import { fillText, hasPlaceholder } from '../values/template';
import { cutText } from '../values/text';
import { ValueError } from '../values/value-error';

/** An event's `timeout` is here only if it was a template. */
export type FilledWait = { wait: string } | { until: string } | { event: string; timeout?: string };

function fillDuration(template: string, scope: Scope): string {
  const text = cutText(fillText(template, scope).trim(), 100);
  // What a time less an earlier one gives, once the first has passed.
  const isPast = /^-\d/.test(text);
  parseDuration(isPast ? text.slice(1) : text);
  return isPast ? '0s' : text;
}

export function fillWait(wait: StepOf<'wait'>['wait'], scope: Scope): FilledWait {
  if (typeof wait === 'string') return { wait: fillDuration(wait, scope) };
  if ('event' in wait) {
    const { event, timeout = '' } = wait;
    return hasPlaceholder(timeout) ? { event, timeout: fillDuration(timeout, scope) } : { event };
  }
  const until = readTimestamp(fillText(wait.until, scope).trim());
  if (until.getTime() - (scope.now?.getTime() ?? Date.now()) > LIMITS.durationMs)
    throw new ValueError(
      `${until.toISOString()} is further off than the limit of ${formatDuration(LIMITS.durationMs)}`,
    );
  return { until: until.toISOString() };
}
