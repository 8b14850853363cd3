import { describeTiming, ForgeError, LIMITS, nextSlots, readDefinitions, type Timing } from '@forge/domain';
import { findDefinition } from '../../definitions/find';
import type { Context } from '../../platform/platform';
import { anchorFor } from '../state';
import { readTrigger, type Trigger } from '../trigger';

interface NextRunsRequest {
  /** Default: now. */
  from?: Date | null;
  count: number;
}

interface PreviewRequest extends NextRunsRequest {
  cron?: string | null;
  every?: string | null;
  timezone?: string | null;
  /** The schedule that this would change, whose interval keeps its beat. */
  name?: string | null;
}

function timesOf(timing: Timing, anchor: Date, now: Date, { from, count }: NextRunsRequest): Date[] {
  if (!(count >= 1 && count <= LIMITS.previewedRuns)) {
    throw new ForgeError('BAD_INPUT', `Ask for 1 to ${LIMITS.previewedRuns} times.`, { field: 'count' });
  }
  if (from && !(from.getUTCFullYear() >= 1972 && from.getUTCFullYear() < 3000)) {
    throw new ForgeError('BAD_INPUT', 'Start from a time between the years 1972 and 3000.', {
      field: 'from',
    });
  }
  return nextSlots(timing, anchor, from ?? now, count);
}

/** The function that decides what fires gives these too. For one that is paused: as if it were resumed. */
export function nextRunsOf(schedule: Trigger<'schedule'>, request: NextRunsRequest): Date[] {
  return timesOf(schedule.document, schedule.anchorAt, schedule.now, request);
}

/** What a schedule would do if it were saved now. */
export async function previewSchedule(
  ctx: Context,
  request: PreviewRequest,
): Promise<{ words: string; nextRuns: Date[] }> {
  const timing = {
    cron: request.cron ?? undefined,
    every: request.every ?? undefined,
    timezone: request.timezone ?? undefined,
  };
  const text = JSON.stringify({ kind: 'schedule', name: 'preview', target: 'any', ...timing });
  const [fault] = readDefinitions([{ path: 'preview', text }]).problems;
  if (fault) throw new ForgeError('BAD_INPUT', fault.message, { field: fault.field });

  const saved = request.name ? await findDefinition(ctx, 'schedule', request.name) : undefined;
  const now = new Date();
  const anchor = anchorFor(timing.every, saved && (await readTrigger(ctx.db.manager, saved.id)), now);
  return { words: describeTiming(timing), nextRuns: timesOf(timing, anchor, now, request) };
}
