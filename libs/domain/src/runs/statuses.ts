export const OPEN_RUN_STATUSES = ['queued', 'running', 'waiting'] as const;
const END_STATUSES = ['succeeded', 'failed', 'rejected', 'cancelled'] as const;
export const RUN_STATUSES = [...OPEN_RUN_STATUSES, ...END_STATUSES] as const;
/** Only a visit is `skipped`: its step's `if` was false. */
export const VISIT_STATUSES = [...RUN_STATUSES, 'skipped'] as const;
export type EndStatus = (typeof END_STATUSES)[number];

/** Of runs and of their visits. Only a fan-out's item is a `queued` visit. */
export type RunStatus = (typeof VISIT_STATUSES)[number];

export function hasEnded(status: RunStatus): status is EndStatus | 'skipped' {
  return !(OPEN_RUN_STATUSES as readonly string[]).includes(status);
}

export const RUN_TRIGGERS = [
  'manual',
  'chat',
  'retry',
  'run',
  'schedule',
  'webhook',
  'mailbox',
  'issue',
  'evaluation',
  'trial',
  'replay',
  'embed',
  'api',
  // A block or a branch, and what follows a run's end: its undos and its `finally`.
  'part',
  'cleanup',
] as const;
export type RunTrigger = (typeof RUN_TRIGGERS)[number];

/** `runtime` is a turn that a runtime performs, and `runtimeTool` a tool that it says it used in one. A `part` is a block or a branch. */
export const CALL_KINDS = ['model', 'tool', 'run', 'runtime', 'runtimeTool', 'part'] as const;
export type CallKind = (typeof CALL_KINDS)[number];

/** Whether a call of this kind streams a reply. */
export function isReplyKind(kind: string | null): boolean {
  return kind === 'model' || kind === 'runtime';
}

/** `unknown` was sent, but a crash, time-out or cancellation hid its outcome. */
export const OPEN_CALL_STATUSES = ['ready', 'waiting', 'started', 'unknown'] as const;
export const CALL_STATUSES = [...OPEN_CALL_STATUSES, 'succeeded', 'failed', 'denied', 'abandoned'] as const;
export type CallStatus = (typeof CALL_STATUSES)[number];

export function isOpenCall(status: CallStatus): boolean {
  return (OPEN_CALL_STATUSES as readonly string[]).includes(status);
}

export type FailureCode =
  | 'access_lost'
  | 'agent_failed'
  | 'approval_expired'
  | 'bad_value'
  | 'branch_failed'
  | 'cancelled'
  | 'channel_error'
  | 'child_failed'
  | 'code_error'
  | 'credential_error'
  | 'depth_limit'
  | 'gateway_error'
  | 'http_error'
  | 'internal'
  | 'invalid_output'
  | 'item_failed'
  | 'lost'
  | 'mail_error'
  | 'model_error'
  | 'no_answer'
  | 'no_approvers'
  | 'no_model'
  | 'not_allowed'
  | 'over_budget'
  | 'rejected'
  | 'reply_cut'
  | 'reply_empty'
  | 'reply_unfinished'
  | 'runtime_error'
  | 'spend_cap'
  | 'sql_error'
  | 'stale'
  | 'step_limit'
  | 'stopped'
  | 'timeout'
  | 'tool_error'
  | 'turn_limit'
  | 'undo_failed'
  | 'unknown_outcome';

export interface Failure {
  code: FailureCode;
  message: string;
  /** Of a model's call: the provider would not take the request, so it would not take it again. */
  refused?: true;
}

/** Of a model's or a runtime's call: it was stopped, so all that there is of its reply is what had streamed. */
export function isStoppedCall(status: CallStatus): boolean {
  return status === 'abandoned' || status === 'unknown';
}

/** A spend cap or a budget refused a call. */
export function isCapFailure(failure: Pick<Failure, 'code'> | null | undefined): boolean {
  return failure?.code === 'spend_cap' || failure?.code === 'over_budget';
}

/** The model said something, and did not get to its end. */
export function isCutReply(failure: Pick<Failure, 'code'> | null | undefined): boolean {
  return failure?.code === 'reply_cut' || failure?.code === 'reply_unfinished';
}

/** A step's `if`, stop condition or goto that was tested. */
export interface ConditionResult {
  kind: 'if' | 'stop' | 'goto';
  to?: string;
  condition?: string;
  held: boolean;
  reason?: string;
}

/** The other side answered a call, and said that it had failed. A gateway in front of it cannot know that. */
export function isReportedFailure(failure: Failure | null): boolean {
  return (
    failure !== null &&
    ['tool_error', 'http_error', 'channel_error', 'sql_error', 'mail_error'].includes(failure.code)
  );
}
