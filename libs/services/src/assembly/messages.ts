import { randomUUID } from 'node:crypto';
import {
  chatQueueOf,
  FIRE_WORKFLOW,
  GENERATE_WORKFLOW,
  type JobName,
  NOTIFY_WORKFLOW,
  RUN_WORKFLOW,
  STOP_TURN_WORKFLOW,
  WAKE_SIGNAL,
} from '@forge/domain';
import { loadPlan, workflowInputOf } from '../journal/plan';
import type { MessageSender, MessageSenders } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { syncSchedule } from '../triggers/schedules/temporal';

function start(
  { temporal, settings }: Platform,
  type: string,
  id: string,
  input: unknown,
  chat?: boolean,
): Promise<unknown> {
  const { taskQueue } = settings.temporal;
  return temporal.workflow.start(type, {
    workflowId: id,
    taskQueue: chat ? chatQueueOf(taskQueue) : taskQueue,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    args: [input],
  });
}

/** For a workflow that is named after the one row that it works on. */
function starting(type: string): MessageSender {
  return (platform, { runId }) => start(platform, type, runId, runId);
}

/** A job ends when it has nothing to do, so this starts it again if need be. */
const wakeJob: MessageSender<JobName> = ({ temporal, settings }, { kind, runId, key }) =>
  temporal.workflow.signalWithStart(kind, {
    workflowId: `${kind}-${runId}`,
    taskQueue: settings.temporal.taskQueue,
    args: [runId],
    signal: WAKE_SIGNAL,
    signalArgs: [key ?? null],
  });

/** What each message of the outbox tells Temporal. */
export const MESSAGE_SENDERS: MessageSenders = {
  async start(platform, { runId, input: known }) {
    const plan = known ? undefined : await loadPlan(platform.db.manager, runId);
    const input = known ?? (plan && workflowInputOf(plan.run, plan.definition));
    if (input) await start(platform, RUN_WORKFLOW, runId, input, input.chat);
  },
  wake: ({ temporal }, { runId, key }) => temporal.workflow.getHandle(runId).signal(WAKE_SIGNAL, key),
  cancel: ({ temporal }, { runId }) => temporal.workflow.getHandle(runId).cancel(),
  generate: starting(GENERATE_WORKFLOW),
  notify: starting(NOTIFY_WORKFLOW),
  stopTurn: starting(STOP_TURN_WORKFLOW),
  schedule: (platform, { runId }) => syncSchedule(platform, runId),
  fire: (platform, { runId }) => start(platform, FIRE_WORKFLOW, `fire-${randomUUID()}`, runId, true),
  ingest: wakeJob,
  evaluate: wakeJob,
  generateGoldenSet: wakeJob,
};
