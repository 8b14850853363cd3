import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import {
  AddCaseDocument,
  CancelEvaluationDocument,
  CompareDocument,
  EvaluationDocument,
  EvaluationsDocument,
  ExportEvaluationDocument,
} from '../evaluations/evaluations.generated';
import { caseView, printEvaluation } from '../evaluations/results';
import { historyLimit, historyLimitOption } from '../input/options';
import { printResult, wantsJson } from '../output';
import { formatStatus, relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import { lines, styled } from '../terminal/text';

async function list({ of }: { of?: string }, command: Command): Promise<void> {
  const listing = await collect(
    async (page) => (await send(EvaluationsDocument, { ...page, target: of })).evaluationRuns,
    {
      limit: historyLimit(command),
    },
  );
  printListing(command, listing, 'There are none yet. Start one with `forge eval`.', {
    ID: ({ id }) => id,
    STATUS: ({ status }) => formatStatus(status),
    PASSED: ({ passedCases, caseCount }) => `${passedCases}/${caseCount}`,
    STARTED: ({ createdAt }) => relativeTime(createdAt),
    OF: ({ target, version }) => `${target} v${version}`,
  });
}

async function compare(baseId: string, id: string, _options: unknown, command: Command): Promise<void> {
  const { items } = await collect(
    async (page) => (await send(CompareDocument, { ...page, baseId, id })).pairs,
  );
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
      printEvaluation(command, (await send(EvaluationDocument, { id })).evaluation),
  );
  on('cancel', 'stop it, and the runs that it has under way').action(
    async (id: string, _options: unknown, command: Command) =>
      printEvaluation(command, (await send(CancelEvaluationDocument, { id })).evaluation),
  );
  on('export', 'print its results as CSV').action(async (id: string, _options: unknown, command: Command) => {
    const { csv } = await send(ExportEvaluationDocument, { id });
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
      const { evaluation } = await send(AddCaseDocument, { runId, evaluation: to });
      printResult(command, evaluation, `Added to evaluation/${evaluation.name}.`);
    });
}
