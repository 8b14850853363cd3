import { type CallStatus, isOpenCall } from '@forge/domain';
import type { RunEventsSubscription } from './run.generated';

type Batch = RunEventsSubscription['runEvents'];
export type FeedEvent = Batch['events'][number];
export type CallPlace = Pick<FeedEvent, 'visit' | 'item' | 'call'>;

/** An ended call's text stays a while, as its view shows it until the stored reply has loaded. */
const ENDED_KEPT = 100;

const keyOf = ({ visit, item, call }: CallPlace): string => `${visit}/${item}/${call}`;

/** A run's events from one cursor on. It keeps streamed text, and tells views about everything else. */
export class RunFeed {
  private readonly texts = new Map<string, { seq: number; text: string }[]>();
  private readonly ended: string[] = [];
  private readonly listeners = new Set<(events: FeedEvent[]) => void>();

  constructor(public cursor: string) {}

  add({ cursor, events }: Batch): void {
    this.cursor = cursor;
    for (const event of events) {
      const key = keyOf(event);
      if (event.type === 'text') {
        const pieces = this.texts.get(key) ?? [];
        pieces.push({ seq: event.seq, text: event.text ?? '' });
        this.texts.set(key, pieces);
      } else if (event.type === 'call.status' && !isOpenCall(event.status as CallStatus)) {
        if (this.ended.push(key) > ENDED_KEPT) this.texts.delete(this.ended.shift() ?? '');
      }
    }
    for (const listener of this.listeners) listener(events);
  }

  /** What a call has said since `cursor`, which must be no older than the one that the feed began at. */
  textAfter(place: CallPlace, cursor: string): string {
    const pieces = this.texts.get(keyOf(place)) ?? [];
    return pieces.map(({ seq, text }) => (seq > Number(cursor) ? text : '')).join('');
  }

  listen = (listener: (events: FeedEvent[]) => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}
