import { chatQueueOf, FIRE_WORKFLOW } from '@forge/domain';
import { ScheduleAlreadyRunning, ScheduleNotFoundError, type ScheduleOptions } from '@temporalio/client';
import type { Platform } from '../../platform/platform';
import { readTrigger, type Trigger } from '../trigger';
import { temporalSpecOf } from './spec';

const ROUNDS = 5;

/** Names all that Temporal's copy is made from, so that a look at its note tells whether it is current. */
function noteOf({ version, pausedAt, now }: Trigger): string {
  return `Version ${version}${pausedAt ? ', paused' : ''}, written in ${now.getUTCFullYear()}.`;
}

function optionsOf(
  schedule: Trigger<'schedule'>,
  taskQueue: string,
): Omit<ScheduleOptions, 'scheduleId' | 'searchAttributes' | 'typedSearchAttributes'> & { state: object } {
  const { id, document, anchorAt, pausedAt, now } = schedule;
  return {
    spec: temporalSpecOf(document, anchorAt, now.getUTCFullYear()),
    // One firing records every slot that is due, so those that pile up in an outage can lapse.
    action: {
      type: 'startWorkflow',
      workflowType: FIRE_WORKFLOW,
      // Behind a backlog of runs, a firing would come late enough to be missed.
      taskQueue: chatQueueOf(taskQueue),
      args: [id],
      workflowId: `fire-${id}`,
      workflowExecutionTimeout: '10m',
    },
    policies: { overlap: 'ALLOW_ALL', catchupWindow: '1m' },
    state: { paused: pausedAt !== null, note: noteOf(schedule) },
  };
}

/**
 * Makes Temporal's schedule match Postgres, deletion included. It looks at both again after each write,
 * so that of two which overlap, the last leaves them in agreement.
 */
export async function syncSchedule({ db, temporal, settings }: Platform, id: string): Promise<void> {
  const { taskQueue } = settings.temporal;
  const handle = temporal.schedule.getHandle(`${taskQueue}-schedule-${id}`);
  const unlessRaced = (error: unknown): undefined => {
    if (error instanceof ScheduleNotFoundError || error instanceof ScheduleAlreadyRunning) return undefined;
    throw error;
  };

  for (let round = 0; round < ROUNDS; round++) {
    const present = await handle.describe().catch(unlessRaced);
    const schedule = await readTrigger<'schedule'>(db.manager, id);
    if (!schedule) return present && handle.delete().catch(unlessRaced);
    if (present?.state.note === noteOf(schedule) && present.state.paused === (schedule.pausedAt !== null))
      return;
    const options = optionsOf(schedule, taskQueue);
    const written = present
      ? handle.update(() => options)
      : temporal.schedule.create({ ...options, scheduleId: handle.scheduleId });
    await written.catch(unlessRaced);
  }
  throw new Error('The schedule keeps changing.');
}
