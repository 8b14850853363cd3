import { LIMITS } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../../api/client';
import { CliError, isRefusal } from '../../failure';
import { confirm } from '../../input/ask';
import { examples, type Pair, wholeNumber } from '../../input/options';
import { readText, STDIN } from '../../input/read';
import { note } from '../../output';
import { oneRunOrAll, runInBulk, withBulkOptions } from '../../runs/bulk';
import { type SideEffect, sideEffectLine } from '../../runs/bulk-view';
import { reportStart, varOption, waitOption } from '../../runs/report';
import { RetryNotesDocument, RetryRunDocument } from '../../runs/runs.generated';
import { lines, oneLine } from '../../terminal/text';

interface Options {
  from?: string;
  fromVisit?: number;
  currentVersion?: boolean;
  var?: Pair[];
  input?: string;
  inputFile?: string;
  yes?: boolean;
  askFirst?: boolean;
}

const ONLY_FOR_ONE = ['--from', '--from-visit', '--var', '--input', '--input-file'];

async function confirmSideEffects({ code, message, options }: CliError): Promise<void> {
  const effects = (options.details?.sideEffects ?? []) as unknown as SideEffect[];
  note(lines(['Already sent:', ...effects.map((effect) => `  ${sideEffectLine(effect)}`)]));
  await confirm(
    `${oneLine(message)} With --ask-first you could take a call as done. Retry all the same?`,
    new CliError(
      code,
      `${message} To retry all the same, pass --yes. To be asked at each call, pass --ask-first.`,
      options,
    ),
  );
}

async function retryOne(command: Command, id: string, options: Options): Promise<void> {
  const { from, fromVisit, currentVersion, askFirst, yes = false } = options;
  const file = options.input === STDIN ? STDIN : options.inputFile;
  const input = file === undefined ? options.input : await readText(file, LIMITS.valueBytes);
  const vars = options.var && Object.fromEntries(options.var);
  const request = { id, from, fromVisit, currentVersion, vars, input };
  const plan =
    (vars ?? input) === undefined ? undefined : (await send(RetryNotesDocument, request)).retryPlan;

  const { run } = await send(RetryRunDocument, { ...request, confirmed: yes, askFirst }).catch(
    async (error: unknown) => {
      if (askFirst || !isRefusal(error, 'CONFIRMATION_REQUIRED')) throw error;
      await confirmSideEffects(error);
      return send(RetryRunDocument, {
        ...request,
        confirmed: true,
        basis: error.options.details?.basis as string,
      });
    },
  );
  if (plan?.corrected.length === 0) note('Those are the values that the run had, so nothing is corrected.');
  for (const remark of plan?.notes ?? []) note(remark);
  await reportStart(command, run);
}

export function retryCommand(runs: Command): void {
  const retry = runs
    .command('retry')
    .description('start a new run that reuses the outputs before a step, for one run or many')
    .argument('[id]', 'a run that has ended')
    .option('--from <step>', 'the first step to do again (default: where the run ended)')
    .addOption(
      new Option('--from-visit <n>', 'the nth visit of the run, for an earlier turn of a loop')
        .argParser(wholeNumber(1))
        .conflicts('from'),
    )
    .option('--current-version', "use today's definitions, not those that the run had")
    .addOption(varOption())
    .option('--input <text>', 'a corrected input, or - to read it from standard input')
    .addOption(new Option('--input-file <path>', 'read a corrected input from a file').conflicts('input'))
    .option('--ask-first', 'ask before each call that could be repeated, so that you can take it as done')
    .option('-y, --yes', 'go ahead even if that repeats side effects, or --all has no filter')
    .addOption(waitOption());
  withBulkOptions(retry, 'retry')
    .addHelpText(
      'after',
      examples(
        'forge runs retry ID --wait',
        'forge runs retry ID --from draft --current-version',
        'forge runs retry ID --var email=ana@example.com',
        'forge runs retry ID --ask-first',
        'forge runs retry --all --of refund --since 2h --dry-run',
      ),
    )
    .action(async (given: string | undefined, options: Options, command: Command) => {
      const id = oneRunOrAll(command, given, ONLY_FOR_ONE);
      await (id === undefined ? runInBulk(command, 'retry') : retryOne(command, id, options));
    });
}
