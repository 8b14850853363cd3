import { firstLine, formatCost, formatShare, toText } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { printResult, wantsJson } from '../output';
import { count, formatStatus } from '../terminal/format';
import { aligned } from '../terminal/table';
import { indented, lines, styled, type Text } from '../terminal/text';
import {
  type CaseResultFragment,
  type EvaluationFragment,
  FirstFailuresDocument,
} from './evaluations.generated';

/** The case, and under it whatever failed it. */
export function caseView({ number, given, error, scores }: CaseResultFragment): Text {
  const reasons = error
    ? [error]
    : scores.filter(({ passed }) => !passed).map(({ scorer, reason }) => `${scorer}: ${reason}`);
  return lines([
    `Case ${number}: ${firstLine(toText(given.input), 80)}`,
    ...reasons.map((reason) => indented(firstLine(reason, 400))),
  ]);
}

export async function printEvaluation(command: Command, evaluation: EvaluationFragment): Promise<void> {
  const { id, status, scores, target, version, caseCount, passedCases, failedCases, spend, url } = evaluation;
  const failures =
    failedCases > 0 && !wantsJson(command)
      ? (await send(FirstFailuresDocument, { id })).evaluationCases.nodes
      : [];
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
