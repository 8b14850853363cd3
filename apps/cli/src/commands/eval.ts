import { isWorkbookName, LIMITS, type SourceFile } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { waitOn } from '../api/waiting';
import { type DefinitionName, parseName } from '../definitions/names';
import {
  EvaluationDocument,
  type EvaluationFragment,
  StartEvaluationDocument,
} from '../evaluations/evaluations.generated';
import { printEvaluation } from '../evaluations/results';
import { badUsage, CliError, EXIT, isRefusal } from '../failure';
import { dollars, examples, type Pair, parsePair, repeated, wholeNumber } from '../input/options';
import { nameOfFile, readBytes, readText } from '../input/read';
import { note } from '../output';
import { count } from '../terminal/format';
import { styled } from '../terminal/text';

interface Options {
  cases?: string;
  column?: Pair[];
  goldenSet?: string;
  version?: number;
  draft?: boolean;
  cap?: number;
  wait?: boolean;
}

async function readCaseFile(path: string): Promise<SourceFile> {
  const text = isWorkbookName(path)
    ? (await readBytes(path, LIMITS.caseFileBytes)).toString('base64')
    : await readText(path, LIMITS.caseFileBytes);
  return { path: nameOfFile(path), text };
}

async function start(
  { kind, name }: DefinitionName,
  { cases, column, goldenSet, version, draft, cap }: Options,
): Promise<EvaluationFragment> {
  if (column && cases === undefined) throw badUsage('--column goes with --cases.');
  const caseFile = cases === undefined ? undefined : await readCaseFile(cases);
  const variables = {
    name,
    saved: kind && kind === 'evaluation',
    caseFile,
    columns: column && Object.fromEntries(column.map(([heading, meaning]) => [heading, meaning || null])),
    goldenSet,
    version,
    draft,
    spendUsd: cap,
  };
  const { evaluation } = await send(StartEvaluationDocument, variables).catch((error: unknown) => {
    if (
      !isRefusal(error, 'BAD_INPUT', 'TOO_LARGE') ||
      !caseFile ||
      error.options.details?.field !== 'caseFile'
    )
      throw error;
    throw new CliError('INVALID_FILE', error.message, { exit: EXIT.badUsage });
  });
  return evaluation;
}

export function evalCommand(program: Command): void {
  program
    .command('eval')
    .summary('run an evaluation')
    .description(
      'Run a saved evaluation, or an agent or a workflow over a file of cases. By default nothing is really changed, ' +
        'and every output must contain its `expected`.',
    )
    .argument('<name>', 'an evaluation, an agent or a workflow; KIND/NAME says which', parseName)
    .option('--cases <file>', 'CSV, XLSX or JSON Lines with `input` and `expected`, or - for standard input')
    .option(
      '--column <heading=meaning>',
      'what a column of --cases is: input, expected, tools, source, vars, vars.NAME, or nothing to leave it out (repeatable)',
      repeated(parsePair),
    )
    .option('--golden-set <collection>', "take the cases from a collection's accepted items")
    .option('--version <n>', "the agent's or workflow's (default: the latest)", wholeNumber(1))
    .option('--draft', 'evaluate its draft, and the drafts of what it uses')
    .option('--cap <usd>', 'the most that it may spend', dollars)
    .option('--wait', 'wait for the result; exit 1 unless it passed')
    .addHelpText(
      'after',
      examples('forge eval support --cases cases.csv --wait', 'forge eval support-checks --version 4 --wait'),
    )
    .action(async (name: DefinitionName, options: Options, command: Command) => {
      const started = await start(name, options);
      const ignored = started.ignoredColumns.join(', ');
      if (ignored)
        note(
          styled(
            'yellow',
            `Left out, as hidden or as naming no field or variable: ${ignored}. Use --column to take one.`,
          ),
        );
      if (!options.wait) return printEvaluation(command, started);
      const ended = await waitOn(
        'The evaluation',
        async (ask) => (await ask(EvaluationDocument, { id: started.id })).evaluation,
        ({ status, passedCases, failedCases, caseCount }) =>
          status === 'running' &&
          `${passedCases + failedCases} of ${count(caseCount, 'case')} done, ${failedCases} failed`,
      );
      await printEvaluation(command, ended);
      if (!ended.passed) process.exitCode = EXIT.refused;
    });
}
