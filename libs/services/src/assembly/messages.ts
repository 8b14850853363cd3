import { randomUUID } from 'node:crypto';
import {
  chatQueueOf,
  FIRE_WORKFLOW,
  GENERATE_WORKFLOW,
  type JobName,
  NOTIFY_WORKFLOW,
  RUN_WORKFLOW,
  type RunInput,
  STOP_TURN_WORKFLOW,
  WAKE_SIGNAL,
} from '@forge/domain';
import type { WorkflowOptions } from '@temporalio/client';
import { loadPlan, workflowInputOf } from '../journal/plan';
import { resumeInput } from '../journal/resume';
import type { MessageSender, MessageSenders } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { syncSchedule } from '../triggers/schedules/temporal';

interface StartOptions extends Pick<WorkflowOptions, 'workflowIdReusePolicy'> {
  chat?: boolean;
}

function start(
  { temporal, settings }: Platform,
  type: string,
  id: string,
  input: unknown,
  { chat, ...options }: StartOptions = {},
): Promise<unknown> {
  const { taskQueue } = settings.temporal;
  return temporal.workflow.start(type, {
    workflowId: id,
    taskQueue: chat ? chatQueueOf(taskQueue) : taskQueue,
    args: [input],
    ...options,
  });
}

/** For a workflow that is named after the one row that it works on, and does only what that row has left to do. */
function starting(type: string): MessageSender {
  return (platform, { runId }) => start(platform, type, runId, runId);
}

function startingRun(
  workflowIdReusePolicy: StartOptions['workflowIdReusePolicy'],
): MessageSender<'start' | 'resume'> {
  return async (platform, message) => {
    const known = 'input' in message ? message.input : undefined;
    const input = known ?? (await readInput(platform, message.runId));
    if (input)
      await start(platform, RUN_WORKFLOW, input.runId, input, { chat: input.chat, workflowIdReusePolicy });
  };
}

/** Even a start that is sent late may find that its run has begun, under a workflow that is gone. */
async function readInput({ db }: Platform, runId: string): Promise<RunInput | undefined> {
  const plan = await loadPlan(db.manager, runId);
  return plan && resumeInput(db.manager, workflowInputOf(plan.run, plan.definition));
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
  start: startingRun('REJECT_DUPLICATE'),
  resume: startingRun('ALLOW_DUPLICATE'),
  wake: ({ temporal }, { runId, key }) => temporal.workflow.getHandle(runId).signal(WAKE_SIGNAL, key),
  cancel: ({ temporal }, { runId }) => temporal.workflow.getHandle(runId).cancel(),
  generate: starting(GENERATE_WORKFLOW),
  notify: starting(NOTIFY_WORKFLOW),
  stopTurn: starting(STOP_TURN_WORKFLOW),
  schedule: (platform, { runId }) => syncSchedule(platform, runId),
  fire: (platform, { runId }) =>
    start(platform, FIRE_WORKFLOW, `fire-${randomUUID()}`, runId, { chat: true }),
  ingest: wakeJob,
  evaluate: wakeJob,
  generateGoldenSet: wakeJob,
};
