import { randomUUID } from 'node:crypto';
import {
  chatQueueOf,
  FIRE_WORKFLOW,
  GENERATE_WORKFLOW,
  type JobName,
  NOTIFY_WORKFLOW,
  POLL_WORKFLOW,
  RUN_WORKFLOW,
  shareOf,
  STOP_TURN_WORKFLOW,
  WAKE_SIGNAL,
} from '@forge/domain';
import type { WorkflowOptions } from '@temporalio/client';
import { readBacklog } from '../journal/backlog';
import { loadPlan, workflowInputOf } from '../journal/plan';
import { resumeInput } from '../journal/resume';
import type { MessageSender, MessageSenders, RunStart } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { syncSchedule } from '../triggers/schedules/temporal';

interface StartOptions extends Pick<WorkflowOptions, 'workflowIdReusePolicy' | 'priority'> {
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
    const run = ('known' in message && message.known) || (await readStart(platform, message.runId));
    if (!run) return;
    const { input, workspaceId, definitionId } = run;
    // Its activities and children inherit this.
    const priority = shareOf(definitionId, await readBacklog(platform.db.manager, workspaceId));
    await start(platform, RUN_WORKFLOW, input.runId, input, {
      chat: input.chat,
      workflowIdReusePolicy,
      priority,
    });
  };
}

/** Even a start that is sent late may find that its run has begun, under a workflow that is gone. */
async function readStart({ db }: Platform, runId: string): Promise<RunStart | undefined> {
  const plan = await loadPlan(db.manager, runId);
  if (!plan) return undefined;
  const { workspaceId, definitionId } = plan.run;
  const input = await resumeInput(db.manager, workflowInputOf(plan.run, plan.definition));
  return { input, workspaceId, definitionId };
}

/** A job ends when it has nothing to do, so this starts it again if need be. */
const wakeJob: MessageSender<JobName> = ({ temporal, settings }, { kind, runId, key }) =>
  temporal.workflow.signalWithStart(kind, {
    workflowId: `${kind}-${runId}`,
    taskQueue: settings.temporal.taskQueue,
    priority: { fairnessKey: runId },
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
  poll: (platform, { runId }) => start(platform, POLL_WORKFLOW, `poll-${randomUUID()}`, runId),
  bulk: wakeJob,
  ingest: wakeJob,
  evaluate: wakeJob,
  replay: wakeJob,
  generateGoldenSet: wakeJob,
  updateSlack: wakeJob,
};
