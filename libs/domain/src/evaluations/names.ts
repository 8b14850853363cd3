import type { ScorerType } from '../definitions/kinds';
import type { Trial } from '../runs/trial';
import type { JsonObject } from '../values/json';

/** A model gives these scores, and they are shown as model-labelled. */
export function isJudged(type: ScorerType): type is 'judge' | 'groundedness' {
  return type === 'judge' || type === 'groundedness';
}

export const EVALUATION_STATUSES = ['running', 'passed', 'failed', 'cancelled'] as const;
export type EvaluationStatus = (typeof EVALUATION_STATUSES)[number];

export const CASE_STATUSES = ['queued', ...EVALUATION_STATUSES] as const;
export type CaseStatus = (typeof CASE_STATUSES)[number];

/**
 * What became of a case from one evaluation to another, in the order that a comparison lists them.
 * It is `unscored` if in either it has not ended, was cancelled or met the cap.
 */
export const CASE_CHANGES = ['regressed', 'fixed', 'added', 'removed', 'unscored', 'same'] as const;
export type CaseChange = (typeof CASE_CHANGES)[number];

/** What holds back the runs of an evaluation, a trial or a replay, and every run under them. */
export interface Rehearsal {
  evaluationId?: string;
  trial?: Trial;
  /** `sourceId` is the real run that it follows. */
  replay?: { id: string; sourceId: string; ofVisitor: boolean };
  sideEffects: boolean;
  /** A step's approval is taken as given. Never with side effects. */
  approves: boolean;
  stubs: JsonObject;
}

/** A file of cases with such a name is sent as base64, and any other as text. */
export function isWorkbookName(path: string): boolean {
  return /\.xls[xm]$/i.test(path);
}
