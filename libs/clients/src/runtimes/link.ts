import {
  type Block,
  cutText,
  type JsonObject,
  LIMITS,
  type RuntimeDefinition,
  type Usage,
} from '@forge/domain';

/** A runtime's definition, with its secrets filled in. */
export interface RuntimeTarget extends Omit<RuntimeDefinition, 'apiKey' | 'env'> {
  apiKey?: string;
  env: Record<string, string>;
  /** Where its agent works. */
  folder: string;
}

export interface Said {
  role: 'user' | 'assistant';
  content: string;
}

export interface Session {
  id: string;
  /** Those that it last had. */
  instructions: string;
  /** What was said without it. */
  missed: Said[];
}

export interface TurnRequest {
  /** The same for every try of this turn. */
  key: string;
  input: string;
  instructions: string;
  /** All that was said before. */
  history: Said[];
  /** The one to go on in. */
  session?: Session;
}

export interface PreparedTurn {
  session: string;
  /** Exactly what `start` sends. */
  body: JsonObject;
  /** For how long sending it again is certain to start no second turn. */
  repeatableMs: number;
}

/** How far a turn had been followed. */
export interface TurnPosition {
  handle: string;
  cursor: number | null;
  openTools: number;
  blocks: { block: Block; open: boolean }[];
}

/** `failed` and `stopped` are the runtime's own word. What a `lost` turn did, nobody knows. */
export type TurnEnd =
  { status: 'completed'; text: string } | { status: 'failed' | 'stopped' | 'lost'; reason: string };

export type TurnEvent =
  | { type: 'text'; text: string }
  | { type: 'note'; message: string }
  /** A sign of life, which is not worth a reader's time. */
  | { type: 'pulse'; message: string }
  /** A result goes to the oldest open call with its id. */
  | { type: 'tool'; id: string; name: string; args?: JsonObject }
  /** More is known of an open call's arguments. */
  | { type: 'args'; id: string; args: JsonObject }
  | { type: 'result'; id: string; name: string; failed: boolean; text: string }
  /** Of the turn so far. */
  | { type: 'usage'; usage: Usage }
  /** `standing`: it is known to be unanswered as of now. */
  | { type: 'block'; block: Block; standing?: boolean }
  | { type: 'unblocked'; id: string; how?: 'answered' | 'replaced' }
  | { type: 'reach'; reachable: boolean }
  | { type: 'cursor'; cursor: number }
  | { type: 'end'; end: TurnEnd };

export interface LinkHost {
  /** Nothing more is wanted of the runtime. */
  signal: AbortSignal;
  emit: (event: TurnEvent) => void;
  /** A poll is due sooner than usual. */
  wake: () => void;
}

/** What a runtime offers whose turns outlive the worker that started them. */
export interface Detached {
  /** Goes on from `position`, with no events repeated. */
  follow(position: TurnPosition): void;
  /** Asks for the turn's status, if that is due. */
  poll(): Promise<void>;
  stop(handle: string): Promise<void>;
  /** Undefined while the turn is under way. */
  outcome(handle: string): Promise<{ end: TurnEnd; usage?: Usage } | undefined>;
}

/**
 * One turn's link to a runtime. Making one does nothing yet. Its methods throw RuntimeFailure when the runtime
 * refuses, and NoAnswer when it does not answer.
 */
export interface RuntimeLink {
  readonly detached?: Detached;
  /** Says what is there, and starts no turn. */
  describe(): Promise<string>;
  /** Does all that can fail before the turn leaves. */
  prepare(request: TurnRequest): Promise<PreparedTurn>;
  /** Returns the runtime's name for the turn. Throws RuntimeBusy if there is no room for it yet. */
  start(key: string, body: JsonObject): Promise<string>;
  /** Allows it once, with the `values` of its form, or refuses it. False if the runtime was no longer waiting. */
  answer(block: Block, allow: boolean, values?: JsonObject): Promise<boolean>;
  /** Ends the turn too, unless it is detached. */
  close(): Promise<void>;
}

export class RuntimeFailure extends Error {}

export class RuntimeBusy extends Error {
  constructor(
    message: string,
    readonly retryAfterMs: number,
  ) {
    super(message);
  }
}

export const CLIENT_INFO = { name: 'forge', version: '1' };

/** For a runtime that takes earlier messages only as a part of the input. */
export function withHistory(history: Said[], input: string): string {
  if (history.length === 0) return input;
  const lines = history.map(({ role, content }) => `${role === 'user' ? 'User' : 'You'}: ${content}`);
  const earlier = cutText(lines.join('\n\n'), LIMITS.runtimeHistoryChars);
  return `<earlier_messages>\n${earlier}\n</earlier_messages>\n\n${input}`;
}

export const NEW_SESSION = 'Its session could not be resumed, so a new one is told the earlier messages.';
