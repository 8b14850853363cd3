import type { Batch, ItemRef, ItemVerdict } from '@forge/domain';
import type { Platform } from '@forge/services';

/** Work on many items of one thing. All of its state is in Postgres, so any call may be made again. */
export interface Job {
  /** With no items left, this also ends whatever has to be ended. */
  next(platform: Platform, id: string): Promise<Batch>;
  /** Takes an item one stage on from what is stored. It throws what a step would, such as a `ModelError`. */
  advance(platform: Platform, ref: ItemRef, signal: AbortSignal): Promise<ItemVerdict>;
  /** Keeps why a try failed, for whoever watches, and for `giveUp`. */
  note(platform: Platform, ref: ItemRef, error: string): Promise<void>;
  giveUp(platform: Platform, ref: ItemRef): Promise<void>;
}

export const AGAIN = { kind: 'again' } as const;
