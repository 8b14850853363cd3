import type { Look } from './look';

// What passes between an embed's frame and the server.

export const VISITOR_HEADER = 'x-forge-visitor';
export const PASS_HEADER = 'x-forge-pass';

/** `reviewing` waits for a person, `limited` met a spend cap, and `cut` has only the start of its reply. */
export type TurnState = 'replying' | 'reviewing' | 'answered' | 'declined' | 'limited' | 'cut' | 'failed';

export interface VisitorTurn {
  id: string;
  message: string;
  reply: string;
  state: TurnState;
}

export interface VisitorChat {
  look: Look;
  turns: VisitorTurn[];
}

export interface VisitorMessage {
  text: string;
  /** The same for each try at sending it. */
  id: string;
}

/** One line of a reply's stream: keep this many characters of the reply so far, and add these. */
export interface ReplyChange {
  state: TurnState;
  keep: number;
  add: string;
}

export function isOpenTurn(state: TurnState): boolean {
  return state === 'replying' || state === 'reviewing';
}
