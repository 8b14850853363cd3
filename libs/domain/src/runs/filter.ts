import { ForgeError } from '../errors';
import type { JsonObject } from '../values/json';
import { readMoment, MOMENT_HINT } from '../values/moment';
import { firstLine } from '../values/text';
import type { RunStatus, RunTrigger } from './statuses';

/**
 * What has become of a failed run. It is `retrying` while a later try is under way, `recovered` once one has succeeded,
 * and `retried` if that did not succeed either: the later try then stands for the failure.
 */
export const FAILURE_STATES = ['open', 'retrying', 'retried', 'recovered'] as const;
export type FailureState = (typeof FAILURE_STATES)[number];

/** A run must match all that is given. */
export interface RunFilter {
  /** The name of an agent or workflow, or its id, which finds the runs of a deleted one too. */
  of?: string | null;
  status?: RunStatus[] | null;
  labels?: JsonObject | null;
  /** Words in its input, variables, output, labels or error; part of its definition's name or title; or its id. */
  search?: string | null;
  /** When it was created, as `readMoment` reads it. */
  since?: string | null;
  until?: string | null;
  /** An error's code. */
  error?: string | null;
  /** The id of the step at which it failed. */
  step?: string | null;
  /** That of a group of failures. */
  cause?: string | null;
  failure?: FailureState[] | null;
  trigger?: RunTrigger[] | null;
  version?: number | null;
  conversationId?: string | null;
  issueId?: string | null;
  /** A conversation with Forge, with what was said in it to agents. */
  threadId?: string | null;
  /** The runs that this one started. */
  parentId?: string | null;
  /** Lists the runs that other runs started too, as `of`, `labels` and `search` do by themselves. */
  nested?: boolean | null;
  /** Never lists those. */
  topLevel?: boolean | null;
}

/** Whether it picks some runs rather than all. An empty text, list or set of labels picks nothing out. */
export function isNarrowed(filter: RunFilter): boolean {
  const { of, search, since, until, error, step, cause, conversationId, issueId, threadId, parentId } =
    filter;
  const texts = [of, search, since, until, error, step, cause, conversationId, issueId, threadId, parentId];
  const sets = [filter.status, filter.failure, filter.trigger, filter.labels];
  return (
    texts.some((text) => text?.trim()) ||
    sets.some((set) => Object.keys(set ?? {}).length > 0) ||
    typeof filter.version === 'number'
  );
}

/** Whether it goes by the index of words and errors, which takes a while to reach old runs after an upgrade. */
export function usesIndex({ search, error, step, cause }: RunFilter): boolean {
  return [search, error, step, cause].some((text) => text?.trim());
}

/** Whether it lists the runs that other runs started. */
export function listsNested({ of, parentId, nested, topLevel, search, labels }: RunFilter): boolean {
  return !topLevel && [of, parentId, nested, search?.trim(), Object.keys(labels ?? {}).length].some(Boolean);
}

/** From `since`, up to but not including `until`. */
export interface TimeRange {
  since?: Date;
  until?: Date;
}

export function timeRangeOf(filter: Pick<RunFilter, 'since' | 'until'>, now: Date = new Date()): TimeRange {
  const [since, until] = (['since', 'until'] as const).map((field) => {
    const text = filter[field]?.trim();
    if (!text) return undefined;
    const moment = readMoment(text, now);
    if (moment) return field === 'since' ? moment.start : moment.end;
    throw new ForgeError('BAD_INPUT', `"${firstLine(text, 80)}" is not a time. ${MOMENT_HINT}`, { field });
  });
  if (since && until && since > until)
    throw new ForgeError('BAD_INPUT', '"since" is later than "until". Swap them.', { field: 'since' });
  return { since, until };
}

/** For a filter that is kept or used twice, in which `2h` must not move on. */
export function withFixedTimes<T extends RunFilter>(filter: T, now: Date = new Date()): T {
  const { since, until } = timeRangeOf(filter, now);
  return { ...filter, since: since?.toISOString(), until: until?.toISOString() };
}
