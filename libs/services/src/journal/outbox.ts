import { randomUUID } from 'node:crypto';
import {
  chatQueueOf,
  FIRE_WORKFLOW,
  GENERATE_WORKFLOW,
  JOB_NAMES,
  type JobName,
  messageOf,
  NOTIFY_WORKFLOW,
  RUN_WORKFLOW,
  type RunInput,
  STOP_TURN_WORKFLOW,
  WAKE_SIGNAL,
} from '@forge/domain';
import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { EntityManager } from 'typeorm';
import { afterCommit } from '../platform/joined';
import type { Platform } from '../platform/platform';
import { syncSchedule } from '../triggers/schedules/temporal';
import { loadPlan, workflowInputOf } from './plan';

/** Something that Temporal must hear of. Hearing it twice does no harm. */
export type Message =
  | { kind: 'start'; runId: string; input?: RunInput }
  | { kind: 'wake'; runId: string; key: string }
  | { kind: 'cancel'; runId: string }
  /** The id is a generation's. */
  | { kind: 'generate'; runId: string }
  /** The id is a notice's. */
  | { kind: 'notify'; runId: string }
  /** The id is a runtime turn's. */
  | { kind: 'stopTurn'; runId: string }
  /** The id is a schedule's, which has changed, or may have a run to start. */
  | { kind: 'schedule'; runId: string }
  | { kind: 'fire'; runId: string }
  | JobMessage;

/** The job has something new to do. The id is that of what it works on, and `key` wakes one of its items. */
interface JobMessage {
  kind: JobName;
  runId: string;
  key?: string | null;
}

export type Posted = Message & { id: string };

const DELIVERY_TIMEOUT_MS = 10_000;

/** Call it in the transaction that makes the change. */
export async function post(manager: EntityManager, message: Message): Promise<Posted> {
  const id = randomUUID();
  await manager.query('INSERT INTO run_outbox (id, run_id, kind, key) VALUES ($1, $2, $3, $4)', [
    ...[id, message.runId, message.kind],
    'key' in message ? message.key : null,
  ]);
  return { ...message, id };
}

/** Delivers in the background, so that no caller waits for Temporal. */
export function dispatch(platform: Platform, message: Posted): void {
  void afterCommit(platform, (committed) => void tryToDeliver(committed, message));
}

export function tryToDeliver(platform: Platform, message: Posted): Promise<void> {
  return deliver(platform, message).catch((error: unknown) => {
    platform.log.warn(
      { runId: message.runId },
      `The sweep will send this ${message.kind}: ${messageOf(error)}`,
    );
  });
}

/** For a change that is no run's: its messages are sent once it has committed. */
export async function transactAndPost(
  platform: Platform,
  change: (manager: EntityManager) => Promise<Posted[]>,
): Promise<void> {
  for (const message of await platform.db.transaction(change)) dispatch(platform, message);
}

export async function deliver(platform: Platform, message: Posted): Promise<void> {
  await send(platform, message);
  await platform.db.query('DELETE FROM run_outbox WHERE id = $1', [message.id]);
}

export async function send(platform: Platform, message: Message): Promise<void> {
  try {
    await platform.temporal.withDeadline(Date.now() + DELIVERY_TIMEOUT_MS, async () => {
      if (isForJob(message)) return wakeJob(platform, message);
      if (message.kind === 'start') return startWorkflow(platform, message.runId, message.input);
      if (message.kind === 'generate')
        return start(platform, GENERATE_WORKFLOW, message.runId, message.runId);
      if (message.kind === 'notify') return start(platform, NOTIFY_WORKFLOW, message.runId, message.runId);
      if (message.kind === 'stopTurn')
        return start(platform, STOP_TURN_WORKFLOW, message.runId, message.runId);
      if (message.kind === 'schedule') return syncSchedule(platform, message.runId);
      if (message.kind === 'fire')
        return start(platform, FIRE_WORKFLOW, `fire-${randomUUID()}`, message.runId, true);
      const workflow = platform.temporal.workflow.getHandle(message.runId);
      await (message.kind === 'wake' ? workflow.signal(WAKE_SIGNAL, message.key) : workflow.cancel());
    });
  } catch (error) {
    const needless =
      error instanceof WorkflowExecutionAlreadyStartedError || error instanceof WorkflowNotFoundError;
    if (!needless) throw error;
  }
}

function isForJob(message: Message): message is JobMessage {
  return JOB_NAMES.some((name) => name === message.kind);
}

/** A job ends when it has nothing to do, so this starts it again if need be. */
async function wakeJob({ temporal, settings }: Platform, { kind, runId, key }: JobMessage): Promise<void> {
  await temporal.workflow.signalWithStart(kind, {
    workflowId: `${kind}-${runId}`,
    taskQueue: settings.temporal.taskQueue,
    args: [runId],
    signal: WAKE_SIGNAL,
    signalArgs: [key ?? null],
  });
}

async function startWorkflow(platform: Platform, runId: string, known?: RunInput): Promise<void> {
  const plan = known ? undefined : await loadPlan(platform.db.manager, runId);
  const input = known ?? (plan && workflowInputOf(plan.run, plan.definition));
  if (input) await start(platform, RUN_WORKFLOW, runId, input, input.chat);
}

async function start(
  platform: Platform,
  type: string,
  workflowId: string,
  input: unknown,
  chat: boolean = false,
): Promise<void> {
  const { taskQueue } = platform.settings.temporal;
  await platform.temporal.workflow.start(type, {
    workflowId,
    taskQueue: chat ? chatQueueOf(taskQueue) : taskQueue,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    args: [input],
  });
}
