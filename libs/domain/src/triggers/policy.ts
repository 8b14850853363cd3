import { LIMITS } from '../limits';
import { formatDuration, parseDuration } from '../values/duration';
import type { Overlap } from './names';

export const FIRING_STATUSES = ['queued', 'started', 'missed', 'skipped', 'failed'] as const;
export type FiringStatus = (typeof FIRING_STATUSES)[number];

interface SlotFacts {
  /** For how long Forge has been down since the slot came due. Time in Forge's own queues does not count. */
  lateMs: number;
  /** No later slot came due before Forge was back. */
  isLatest: boolean;
  /** An earlier run was going, or waiting for its turn, when the slot came due. */
  busy: boolean;
  /** How many slots wait for their turn. */
  queued: number;
}

export type SlotVerdict =
  { status: 'queued'; reason: null } | { status: 'missed' | 'skipped'; reason: string };

/** How late the slot may start, and that rule in words. */
function catchUpOf(catchUp: string | undefined, isLatest: boolean): { windowMs: number; rule: string } {
  if (catchUp === undefined) {
    const rule = `it catches up only the latest time, within ${formatDuration(LIMITS.defaultCatchUpMs)}`;
    return { windowMs: isLatest ? LIMITS.defaultCatchUpMs : 0, rule };
  }
  if (catchUp === 'never') return { windowMs: 0, rule: 'it never catches up' };
  const windowMs = catchUp === 'always' ? Infinity : parseDuration(catchUp);
  return { windowMs, rule: `it catches up only within ${catchUp}` };
}

/** Applies catch-up and overlap to a slot that has come due. */
export function judgeSlot(
  { catchUp, overlap = 'allow' }: { catchUp?: string; overlap?: Overlap },
  { lateMs, isLatest, busy, queued }: SlotFacts,
): SlotVerdict {
  const { windowMs, rule } = catchUpOf(catchUp, isLatest);
  if (lateMs > Math.max(windowMs, LIMITS.scheduleLatenessMs)) {
    const late = formatDuration(Math.ceil(lateMs / 1000) * 1000);
    return {
      status: 'missed',
      reason: `Forge was down for ${late} after it came due, and ${rule}.`,
    };
  }
  if (overlap === 'skip' && busy) return { status: 'skipped', reason: 'The run before it had not ended.' };
  if (queued >= LIMITS.queuedFirings) {
    return {
      status: 'skipped',
      reason: `${LIMITS.queuedFirings} firings were waiting for their turn already.`,
    };
  }
  return { status: 'queued', reason: null };
}
