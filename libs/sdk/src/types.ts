import type { FileValue } from '@forge/domain/wire';
import type { ForgeClientError } from './error';
import type {
  ApprovalFragment,
  RunEventFragment,
  RunFileFragment,
  RunFragment,
  SignalMutation,
} from './operations.generated';

export type { Decision, RunStatus } from './operations.generated';
export type Run = RunFragment;
export type RunEvent = RunEventFragment;
export type RunFile = RunFileFragment;
export type Approval = ApprovalFragment;
export type EventReceipt = SignalMutation['receipt'];

export interface ClientOptions {
  /** Default: FORGE_URL, from the environment. */
  url?: string;
  /** An API key. Default: FORGE_API_KEY, from the environment. */
  key?: string;
  /** How long a call keeps trying after its first failure. Default: 30,000. */
  retryForMs?: number;
  /** Told of each failure after which the client will try again. */
  onRetry?: (error: ForgeClientError) => void;
  /** An `http.Agent` or `https.Agent`, for a proxy or a private authority. Default: Node's global one. */
  agent?: object;
}

export interface CallOptions {
  /** Ends the call, which throws the signal's reason. It cancels no run, and takes back nothing that was sent. */
  signal?: AbortSignal;
}

export interface StartOptions extends CallOptions {
  vars?: object;
  input?: unknown;
  /** The files that the run may open, from `upload`. Put one in `vars` or `input` too, for a step to name it. */
  files?: FileValue[];
  /** To find the run by, such as `{ order: '1001' }`. They are added to its definition's. */
  labels?: Record<string, string>;
  /** Default: the last trusted one, else the latest. */
  version?: number;
  /** Runs its draft, and the drafts of what it uses. For builders. */
  draft?: boolean;
  /** Names the run, so that a later call with the same key returns it too. Default: a new key. */
  idempotencyKey?: string;
}

export interface FollowOptions extends CallOptions {
  /** The `seq` of the last event that you have. Default: from the first event. */
  after?: number;
}

export interface SignalOptions extends CallOptions {
  /** The event's body, which becomes the output of the wait. */
  data?: unknown;
  /** Names the event, so that a later call with the same key is ignored. Default: a new key. */
  idempotencyKey?: string;
}

export interface DecideOptions extends CallOptions {
  comment?: string;
  /** Replace the arguments of the tool call that is approved. */
  args?: object;
  /** Of a form, over its `formValues`. */
  values?: object;
  /** What a call that is taken as done returned. */
  output?: unknown;
}

export interface CancelOptions extends CallOptions {
  /** Also do the `undo` of each step that succeeded. */
  undo?: boolean;
}
