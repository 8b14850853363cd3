import type { ApprovalStatus } from './approvals';
import type { CallKind, CallStatus, RunStatus } from './statuses';

interface AtVisit {
  visit: number;
  item: number;
}

/**
 * What a run's log holds. Text belongs to one call: when that call ends as anything but
 * `succeeded`, a reader drops its text, and the next call's replaces it.
 */
export type RunEvent =
  | { type: 'run.status'; status: RunStatus }
  | ({ type: 'step.status'; stepId: string; status: RunStatus } & AtVisit)
  | ({ type: 'step.retry'; attempt: number; at: string; message: string } & AtVisit)
  | ({ type: 'call.status'; call: number; kind: CallKind; name: string; status: CallStatus } & AtVisit)
  | ({ type: 'text'; call: number; text: string } & AtVisit)
  | ({ type: 'runtime'; call: number; message: string } & AtVisit)
  | ({ type: 'notice'; message: string } & AtVisit)
  | ({ type: 'file'; name: string } & AtVisit)
  /** Of a step in one of its blocks or branches, whose own log has the rest. `name` and `item` are the part's. */
  | { type: 'part.status'; runId: string; stepId: string; status: RunStatus; name?: string; item: number }
  | { type: 'event'; name: string }
  | { type: 'approval.status'; approvalId: string; status: ApprovalStatus };
