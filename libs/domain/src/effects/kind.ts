import type { JsonObject } from '../values/json';

/** What every layer knows about one kind of effect. How to send it is a handler in the activities. */
export interface EffectKind<Fields, Shown> {
  /** As its approver sees it. `name` is its call's. */
  preview(effect: Fields, name: string): Shown;
  /** What leaves, as the trace and the plan of a retry list it. */
  sent(effect: Fields): JsonObject;
  /** The same as `preview`, in one line. */
  describe(preview: Shown): string;
}
