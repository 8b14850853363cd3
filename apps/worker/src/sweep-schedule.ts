import { chatQueueOf, SWEEP_WORKFLOW } from '@forge/domain';
import type { Platform } from '@forge/services';
import { ScheduleAlreadyRunning, type ScheduleSpec } from '@temporalio/client';

/** Every worker does this, so the schedule is back after Temporal has lost it. */
export async function ensureSweep({ temporal, settings }: Platform): Promise<void> {
  const { taskQueue } = settings.temporal;
  const scheduleId = `${taskQueue}-sweep`;
  const spec: ScheduleSpec = { intervals: [{ every: settings.sweepIntervalMs }] };
  try {
    await temporal.schedule.create({
      scheduleId,
      spec,
      // Beside chat, so that a burst of runs does not hold up the repair of a lost decision.
      action: { type: 'startWorkflow', workflowType: SWEEP_WORKFLOW, taskQueue: chatQueueOf(taskQueue) },
      policies: { overlap: 'SKIP', catchupWindow: '10s' },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await temporal.schedule.getHandle(scheduleId).update((previous) => ({ ...previous, spec }));
  }
}
