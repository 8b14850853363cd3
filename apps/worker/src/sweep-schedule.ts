import { chatQueueOf, SWEEP_WORKFLOW } from '@forge/domain';
import type { Platform } from '@forge/services';
import { ScheduleAlreadyRunning, type ScheduleHandle, type ScheduleSpec } from '@temporalio/client';

function handleOf({ temporal, settings }: Platform): ScheduleHandle {
  return temporal.schedule.getHandle(`${settings.temporal.taskQueue}-sweep`);
}

function specOf({ settings }: Platform): ScheduleSpec {
  return { intervals: [{ every: settings.sweepIntervalMs }] };
}

/** False if it was there already. */
export async function createSweep(platform: Platform): Promise<boolean> {
  // Beside chat, so that a burst of runs does not hold up the repair of a lost decision.
  const taskQueue = chatQueueOf(platform.settings.temporal.taskQueue);
  try {
    await platform.temporal.schedule.create({
      scheduleId: handleOf(platform).scheduleId,
      spec: specOf(platform),
      action: { type: 'startWorkflow', workflowType: SWEEP_WORKFLOW, taskQueue },
      policies: { overlap: 'SKIP', catchupWindow: '10s' },
    });
    return true;
  } catch (error) {
    if (error instanceof ScheduleAlreadyRunning) return false;
    throw error;
  }
}

export function setSweepInterval(platform: Platform): Promise<void> {
  return handleOf(platform).update((previous) => ({ ...previous, spec: specOf(platform) }));
}

/** Unless one is under way. */
export function sweepNow(platform: Platform): Promise<void> {
  return handleOf(platform).trigger('SKIP');
}
