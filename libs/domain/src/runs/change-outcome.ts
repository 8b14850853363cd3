import type { DefinitionKind } from '../definitions/kinds';
import type { EvaluationStatus, Score } from '../evaluations';
import type { GoldenGenerationStatus } from '../knowledge';
import type { RunStatus } from './statuses';

/** What came of a proposal that was allowed. It is committed with the change itself. */
export type Outcome =
  | Saved
  /** Something other than saving a definition. `path` shows it in the console. */
  | { type: 'done'; message: string; path: string }
  | { type: 'refused'; message: string }
  /** Work that goes on, and whose card is read from its own record. */
  | { type: 'run' | 'evaluation' | 'replay' | 'goldenSet'; id: string };

export interface Saved {
  type: 'saved';
  verb:
    | 'Created'
    | 'Changed'
    | 'Imported'
    | 'Paused'
    | 'Resumed'
    | 'Renamed'
    | 'Deleted'
    | 'Revoked'
    | 'Drafted'
    | 'Published'
    | 'Asked to publish'
    | 'Rolled back';
  kind: DefinitionKind;
  name: string;
  version: number | null;
  /** In the console. */
  path: string;
  /** Of a new embed. */
  snippet?: string;
}

interface Work {
  id: string;
  /** The agent, workflow or collection. */
  name: string;
  running: boolean;
  costUsd: number | null;
  path: string;
}

export interface RunCard extends Work {
  type: 'run';
  status: RunStatus;
  said: string;
  error: string | null;
  tools: string[];
  conversationPath: string;
  costIsReserved: boolean;
}

export interface EvaluationCard extends Work {
  type: 'evaluation';
  status: EvaluationStatus;
  cases: { all: number; passed: number; failed: number };
  scores: Score[] | null;
}

export interface ReplayCard extends Work {
  type: 'replay';
  passed: boolean;
  verdict: string;
  /** Such as "3 of 200 would now call billing/refund". */
  findings: string[];
}

export interface GoldenSetCard extends Work {
  type: 'goldenSet';
  status: GoldenGenerationStatus;
  wanted: number;
  written: number;
  capUsd: number | null;
  error: string | null;
}

/** An outcome as it stands now. */
export type Card = Exclude<Outcome, { id: string }> | RunCard | EvaluationCard | ReplayCard | GoldenSetCard;

export function isRunning(card: Card): boolean {
  return 'running' in card && card.running;
}
