import type { Kind, ModelFault, ProcessFault } from './plan';

// All that the checker is given. Times are milliseconds since 1970.

/** The model's own record of a request. */
export interface ModelEntry {
  runId: string;
  ticket: string;
  /** The step, which visit of it this is, and the item of a fan-out: `draft/2`, `spend/1/4`. */
  place: string;
  /** How many tool results the request carried. */
  turn: number;
  /** The output of the step before, as the prompt gave it. No two answers of the model are alike. */
  quoted: string;
  worker: string;
  fault?: ModelFault;
  billedUsd: number;
}

/** The MCP server's or the receiver's own record of a call with a side effect. */
export interface Effect {
  tool: string;
  /** The ticket, the step and its visit. Each stands for one intended effect. */
  ref: string;
  amount: number;
  /** The run that sent it, unless a model wrote the call. */
  run?: string;
  at: number;
  /** The failing status with which it was answered. */
  lateStatus?: number;
}

export interface Cancellation {
  runId: string;
  /** When the API said that the run was cancelled. */
  at: number;
}

/** A retry that the person asked for. */
export interface Retry {
  ticket: string;
  /** The side effects that Forge listed, and that the person chose to repeat. */
  confirmedRefs: string[];
  /** When it was first sent. */
  at: number;
  /** Null if they saw the list, and left it. */
  runId: string | null;
}

/** An answer that the person gave. */
export interface Decision {
  approvalId: string;
  runId: string;
  kind: 'step' | 'tool' | 'unknownOutcome';
  ref: string;
  amount: number;
  status: 'approved' | 'rejected' | 'takenAsDone';
  /** When it was first sent. */
  at: number;
  /** The API said that it stands. Otherwise the question had been withdrawn. */
  confirmed: boolean;
}

export interface LoggedEvent {
  seq: number;
  type: string;
  status: string | null;
  stepId: string | null;
  visit: number | null;
  item: number | null;
  call: number | null;
  kind: string | null;
  approvalId: string | null;
  text: string | null;
}

export interface RunRecord {
  id: string;
  name: string;
  parentId: string | null;
  trigger: string;
  ticket: string;
  status: string;
  error: { code: string; message: string } | null;
  costUsd: number | null;
  spendCapUsd: number | null;
  scheduledAt: number | null;
  events: LoggedEvent[];
}

export interface Acceptance {
  ticket: string;
  kind: Kind;
  /** An issue whose run has already ended names none. */
  runId: string | null;
}

export interface ScheduleRecord {
  /** Also its target's name. */
  name: string;
  everyMs: number;
  firstDueAt: number;
  pausedAt: number;
  /** For one that always catches up: every slot until then must have a run. */
  caughtUpTo: number | null;
  firings: { dueAt: number; status: string; reason: string | null; runId: string | null }[];
}

export interface Watch {
  runId: string;
  events: LoggedEvent[];
  connections: number;
  sawEnd: boolean;
}

export interface Strike {
  kind: ProcessFault;
  at: number;
  /** For a frozen worker: its model call was made again by another before the thaw. */
  takenOver?: boolean;
}

export interface Evidence {
  accepted: Acceptance[];
  runs: RunRecord[];
  approvals: { id: string; status: string }[];
  decisions: Decision[];
  cancellations: Cancellation[];
  retries: Retry[];
  modelLog: ModelEntry[];
  effects: Effect[];
  schedules: ScheduleRecord[];
  watches: Watch[];
}
