import { hasEnded } from '@forge/domain';
import { useDidUpdate } from '@mantine/hooks';
import { createContext, use, useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import { follow } from '../../api/live';
import { useRefreshEvery } from '../../api/query';
import { type CallPlace, type FeedEvent, RunFeed } from './feed';
import { RunEventsDocument, type RunHeadFragment, type VisitQuery } from './run.generated';
import { OPEN_RUN_POLL_MS } from './words';

export type Run = RunHeadFragment;
export type Visit = NonNullable<VisitQuery['run']['visit']>;

export const FeedContext = createContext(new RunFeed('0'));

/** Changes whenever the shown run's clean-up moves, and so may have undone a step. The run's own events have ended by then. */
export const CleanupContext = createContext('');

/** Follows a run from the cursor that it was first read at. Give the result to `FeedContext`. */
export function useRunFeed({ id, cursor, status, failureState }: Run, refresh: () => void): RunFeed {
  const [feed] = useState(() => new RunFeed(cursor));
  // Not stopped when the run ends: its last events may still be on their way, and the server ends it after them.
  const [wasOpen] = useState(!hasEnded(status));
  useEffect(() => {
    if (!wasOpen) return;
    return follow(RunEventsDocument, {
      variables: () => ({ id, after: feed.cursor }),
      onData({ runEvents }) {
        feed.add(runEvents);
        if (runEvents.events.some(({ type }) => type !== 'text')) refresh();
      },
    });
  }, [id, feed, wasOpen, refresh]);
  useRefreshEvery((!hasEnded(status) || failureState === 'retrying') && OPEN_RUN_POLL_MS, refresh);
  return feed;
}

/** Refreshes a view when an event concerns it, the run's own status changes or its clean-up moves. Streamed text does not count. */
export function useRefreshOn(concerns: (event: FeedEvent) => boolean, refresh: () => void): void {
  const feed = use(FeedContext);
  const onEvents = useEffectEvent((events: FeedEvent[]) => {
    if (events.some((event) => event.type === 'run.status' || (event.type !== 'text' && concerns(event))))
      refresh();
  });
  useEffect(() => feed.listen((events) => onEvents(events)), [feed]);
  useDidUpdate(refresh, [use(CleanupContext)]);
}

/** The rest of a reply that was read at `cursor`, as it arrives. */
export function useTextAfter(place: CallPlace, cursor: string): string {
  const feed = use(FeedContext);
  return useSyncExternalStore(feed.listen, () => feed.textAfter(place, cursor));
}
