import type { CaseChange } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { collect, type Page, PAGE_INFO, type PageArgs } from '../api/paging';
import {
  CASE_RESULT,
  type CaseResult,
  caseView,
  EVALUATION_RUN,
  type EvaluationRun,
  GET_EVALUATION,
  printEvaluation,
} from '../evaluations/results';
import { historyLimit, historyLimitOption } from '../input/options';
import { printResult, wantsJson } from '../output';
import { formatStatus, relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { lines, styled } from '../terminal/text';

interface Pair {
  change: CaseChange;
  before: CaseResult | null;
  after: CaseResult | null;
}

const LIST = operation<{ evaluationRuns: Page<EvaluationRun> }, PageArgs & { target?: string }>(`
  query ($target: String, $first: Int, $after: String) {
    evaluationRuns(target: $target, first: $first, after: $after) { nodes { ${EVALUATION_RUN} } ${PAGE_INFO} }
  }`);
const CANCEL = operation<{ evaluation: EvaluationRun }, { id: string }>(`
  mutation ($id: ID!) { evaluation: cancelEvaluation(id: $id) { ${EVALUATION_RUN} } }`);
const COMPARE = operation<{ pairs: Page<Pair> }, PageArgs & { baseId: string; id: string }>(`
  query ($baseId: ID!, $id: ID!, $first: Int, $after: String) {
    pairs: compareEvaluations(baseId: $baseId, id: $id, first: $first, after: $after) {
      nodes { change before { ${CASE_RESULT} } after { ${CASE_RESULT} } } ${PAGE_INFO}
    }
  }`);
const EXPORT = operation<{ csv: string }, { id: string }>(
  `query ($id: ID!) { csv: exportEvaluation(id: $id) }`,
);
const ADD = operation<
  { evaluation: { name: string; version: number } },
  { runId: string; evaluation?: string }
>(`
  mutation ($runId: ID!, $evaluation: String) { evaluation: addRunAsCase(runId: $runId, evaluation: $evaluation) { name version } }`);

async function list({ of }: { of?: string }, command: Command): Promise<void> {
  const listing = await collect(async (page) => (await send(LIST, { ...page, target: of })).evaluationRuns, {
    limit: historyLimit(command),
  });
  printListing(command, listing, 'There are none yet. Start one with `forge eval`.', {
    ID: ({ id }) => id,
    STATUS: ({ status }) => formatStatus(status),
    PASSED: ({ passedCases, caseCount }) => `${passedCases}/${caseCount}`,
    STARTED: ({ createdAt }) => relativeTime(createdAt),
    OF: ({ target, version }) => `${target} v${version}`,
  });
}

async function compare(baseId: string, id: string, _options: unknown, command: Command): Promise<void> {
  const { items } = await collect(async (page) => (await send(COMPARE, { ...page, baseId, id })).pairs);
  const changed = items.flatMap(({ change, before, after }) => {
    const result = after ?? before;
    return change === 'same' || !result
      ? []
      : [[styled(change === 'regressed' ? 'red' : 'dim', `${change} `), caseView(result)]];
  });
  printResult(
    command,
    items,
    lines([...changed, `${items.length - changed.length} of ${items.length} came out the same.`]),
  );
}

export function evalsCommand(program: Command): void {
  const evals = program
    .command('evals')
    .summary('see and compare the results of evaluations')
    .description('See, compare and cancel evaluations.');
  const on = (name: string, description: string): Command =>
    evals.command(name).description(description).argument('<id>');
  evals
    .command('list')
    .description('list them, newest first')
    .option('--of <name>', 'an agent or a workflow')
    .addOption(historyLimitOption())
    .action(list);
  on('get', 'show its scores and its first failures').action(
    async (id: string, _options: unknown, command: Command) =>
      printEvaluation(command, (await send(GET_EVALUATION, { id })).evaluation),
  );
  on('cancel', 'stop it, and the runs that it has under way').action(
    async (id: string, _options: unknown, command: Command) =>
      printEvaluation(command, (await send(CANCEL, { id })).evaluation),
  );
  on('export', 'print its results as CSV').action(async (id: string, _options: unknown, command: Command) => {
    const { csv } = await send(EXPORT, { id });
    // A file must get every character.
    if (wantsJson(command) || process.stdout.isTTY)
      printResult(command, { csv }, csv.replaceAll('\r\n', '\n'));
    else process.stdout.write(csv);
  });
  evals
    .command('compare')
    .description('compare two, the regressions first')
    .argument('<before>')
    .argument('<after>')
    .action(compare);
  evals
    .command('add')
    .description('make a case of a run')
    .argument('<run>')
    .option('--to <evaluation>', 'default: NAME-checks, which is made if need be')
    .action(async (runId: string, { to }: { to?: string }, command: Command) => {
      const { evaluation } = await send(ADD, { runId, evaluation: to });
      printResult(command, evaluation, `Added to evaluation/${evaluation.name}.`);
    });
}
