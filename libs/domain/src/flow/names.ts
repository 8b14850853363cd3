import { LIMITS } from '../limits';

export const RUN_WORKFLOW = 'run';
export const GENERATE_WORKFLOW = 'generate';
export const CHECK_WORKFLOW = 'check';
export const FIRE_WORKFLOW = 'fire';
export const POLL_WORKFLOW = 'poll';
export const NOTIFY_WORKFLOW = 'notify';
export const STOP_TURN_WORKFLOW = 'stopTurn';
/** Each works through the items of one thing in Postgres: a collection, an evaluation's run, a replay, a generation, an approval, a bulk operation. */
export const JOB_NAMES = [
  'ingest',
  'evaluate',
  'replay',
  'generateGoldenSet',
  'updateSlack',
  'bulk',
] as const;
export type JobName = (typeof JOB_NAMES)[number];
export const SWEEP_WORKFLOW = 'sweep';

/** Tells a run to look at Postgres again. It carries a key and no authority. */
export const WAKE_SIGNAL = 'wake';

export const JOB_ATTEMPTS = LIMITS.jobAttempts;
export const GENERATION_MS = LIMITS.generationMs;
export const RUNTIME_STOP_MS = LIMITS.runtimeStopMs;

/** Runs that someone is watching as they are written have a queue and slots of their own. */
export function chatQueueOf(taskQueue: string): string {
  return `${taskQueue}-chat`;
}
