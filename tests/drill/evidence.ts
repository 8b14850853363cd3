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

/** What every side effect carries, in its arguments, its body, its row or its subject and text. */
export interface Args {
  /** The ticket, the step and its visit or item. Each stands for one intended effect. */
  ref: string;
  amount: number;
  /** The run that sent it, unless a model wrote the call. */
  run?: string;
  /** A value that the step read from its run: the id of an earlier row, or how the run ended. */
  note?: string;
}

/** An outside server's own record of a side effect. */
export interface Effect extends Args {
  via: 'tool' | 'http' | 'sql' | 'mail';
  at: number;
  /** The failing status with which it was answered. */
  lateStatus?: number;
  /** A row's id, or a mail's Message-ID. */
  id?: string;
  recipients?: string[];
}

/** The provider's own record of a refresh. */
export interface Refresh {
  /** The refresh token that was presented. */
  token: string;
  at: number;
}

/** An entry in the mailbox's log. */
export interface MailboxEntry {
  ticket: string;
  outcome: string;
  runId: string | null;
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

export interface BulkRetry {
  /** When it was first started. */
  at: number;
  status: string;
  runs: { runId: string; state: string; retryId: string | null; confirmedRefs: string[] }[];
}

/** An answer that the person gave. */
export interface Decision {
  approvalId: string;
  /** The run, block or branch that asked. */
  runId: string;
  /** `beforeUndo` asks whether the step that `ref` names was carried out. */
  kind: 'step' | 'tool' | 'unknownOutcome' | 'beforeUndo';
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

/** A block or a branch. */
export interface PartRecord {
  id: string;
  status: string;
  item: number | null;
  events: LoggedEvent[];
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
  scheduledAt: number | null;
  createdAt: number;
  endedAt: number | null;
  parts: PartRecord[];
  events: LoggedEvent[];
}

export interface Acceptance {
  ticket: string;
  kind: Kind;
  /** A mail names none, nor does an issue whose run has already ended. */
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
  thawedAt?: number;
}

export interface Evidence {
  accepted: Acceptance[];
  runs: RunRecord[];
  approvals: { id: string; status: string }[];
  decisions: Decision[];
  cancellations: Cancellation[];
  retries: Retry[];
  bulkRetries: BulkRetry[];
  /** The requests that the receiver turned down without acting. */
  refusals: Args[];
  modelLog: ModelEntry[];
  effects: Effect[];
  schedules: ScheduleRecord[];
  watches: Watch[];
  strikes: Strike[];
  /** The ticket of each message that was put in the mailbox's folder. Some are delivered twice. */
  deliveries: string[];
  mailboxLog: MailboxEntry[];
  refreshes: Refresh[];
  /** When the person found the credential lapsed, and connected it again. */
  reconnections: number[];
  /** The cut commits and the mishaps of mail that were really met. */
  mishaps: string[];
}
