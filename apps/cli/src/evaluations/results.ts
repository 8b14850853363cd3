import {
  type CaseScore,
  type EvaluationStatus,
  firstLine,
  formatShare,
  type Json,
  type Score,
  toText,
} from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import type { Page } from '../api/paging';
import { printResult, wantsJson } from '../output';
import { count, formatCost, formatStatus } from '../terminal/format';
import { aligned } from '../terminal/table';
import { indented, lines, styled, type Text } from '../terminal/text';

export interface EvaluationRun {
  id: string;
  status: EvaluationStatus;
  passed: boolean;
  scores: Score[] | null;
  target: string;
  version: number;
  caseCount: number;
  passedCases: number;
  failedCases: number;
  spend: { costUsd: number | null };
  createdAt: string;
  url: string;
  ignoredColumns: string[];
}

export interface CaseResult {
  number: number;
  given: { input: Json };
  error: string | null;
  scores: CaseScore[];
}

export const EVALUATION_RUN = `id status passed scores { scorer value threshold passed modelLabelled } evaluation target version
  caseCount passedCases failedCases spend { capUsd costUsd } createdAt url ignoredColumns`;
export const CASE_RESULT =
  'number status runId given { input expected vars } output error scores { scorer passed reason modelLabelled }';

const FAILURES_SHOWN = 10;
const FAILURES = operation<{ evaluationCases: Page<CaseResult> }, { id: string }>(`
  query ($id: ID!) { evaluationCases(id: $id, status: failed, first: ${FAILURES_SHOWN}) { nodes { ${CASE_RESULT} } } }`);

export const GET_EVALUATION = operation<{ evaluation: EvaluationRun }, { id: string }>(`
  query ($id: ID!) { evaluation: evaluationRun(id: $id) { ${EVALUATION_RUN} } }`);

/** The case, and under it whatever failed it. */
export function caseView({ number, given, error, scores }: CaseResult): Text {
  const reasons = error
    ? [error]
    : scores.filter(({ passed }) => !passed).map(({ scorer, reason }) => `${scorer}: ${reason}`);
  return lines([
    `Case ${number}: ${firstLine(toText(given.input), 80)}`,
    ...reasons.map((reason) => indented(firstLine(reason, 400))),
  ]);
}

export async function printEvaluation(command: Command, evaluation: EvaluationRun): Promise<void> {
  const { id, status, scores, target, version, caseCount, passedCases, failedCases, spend, url } = evaluation;
  const failures =
    failedCases > 0 && !wantsJson(command) ? (await send(FAILURES, { id })).evaluationCases.nodes : [];
  const rows = (scores ?? []).map(({ scorer, value, threshold, passed, modelLabelled }) => [
    scorer,
    styled(passed ? 'green' : 'red', formatShare(value)),
    styled('dim', `needs ${formatShare(threshold)}${modelLabelled ? ', model-labelled' : ''}`),
  ]);
  const view = lines([
    ...failures.map(caseView),
    failedCases > failures.length && styled('dim', `and ${failedCases - failures.length} more`),
    rows.length > 0 && aligned(rows),
    [
      formatStatus(status),
      `: ${passedCases} of ${count(caseCount, 'case')} passed on ${target} v${version}, cost ${formatCost(spend.costUsd)}`,
    ],
    url,
  ]);
  printResult(command, { ...evaluation, scores: scores ?? [] }, view);
}
