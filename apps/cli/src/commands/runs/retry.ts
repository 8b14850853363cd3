import { firstLine, type Json } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../../api/client';
import { CliError, isRefusal } from '../../failure';
import { confirm } from '../../input/ask';
import { examples, wholeNumber } from '../../input/options';
import { note } from '../../output';
import { reportStart, waitOption } from '../../runs/report';
import { RetryRunDocument } from '../../runs/runs.generated';
import { lines, oneLine, safeJson } from '../../terminal/text';

interface Options {
  from?: string;
  fromVisit?: number;
  currentVersion?: boolean;
  yes?: boolean;
}

interface SideEffect {
  stepId: string;
  tool: string;
  status: string;
  args: Json;
}

async function confirmSideEffects({ code, message, options }: CliError): Promise<void> {
  const effects = (options.details?.sideEffects ?? []) as unknown as SideEffect[];
  const rows = effects.map(
    ({ stepId, tool, status, args }) =>
      `  ${stepId}: ${oneLine(tool)} ${firstLine(safeJson(args))} (${status})`,
  );
  note(lines(['Already sent:', ...rows]));
  await confirm(
    `${oneLine(message)} Retry?`,
    new CliError(code, `${message} To retry all the same, pass --yes.`, options),
  );
}

export function retryCommand(runs: Command): void {
  runs
    .command('retry')
    .description('start a new run that reuses the outputs before a step')
    .argument('<id>', 'a run that has ended')
    .option('--from <step>', 'the first step to do again (default: where the run ended)')
    .addOption(
      new Option('--from-visit <n>', 'the nth visit of the run, for an earlier turn of a loop')
        .argParser(wholeNumber(1))
        .conflicts('from'),
    )
    .option('--current-version', "use today's definitions, not those that the run had")
    .option('-y, --yes', 'go ahead even if that repeats side effects')
    .addOption(waitOption())
    .addHelpText(
      'after',
      examples('forge runs retry ID --wait', 'forge runs retry ID --from draft --current-version'),
    )
    .action(
      async (id: string, { from, fromVisit, currentVersion, yes = false }: Options, command: Command) => {
        const request = { id, from, fromVisit, currentVersion };
        const { run } = await send(RetryRunDocument, { ...request, confirmed: yes }).catch(
          async (error: unknown) => {
            if (!isRefusal(error, 'CONFIRMATION_REQUIRED')) throw error;
            await confirmSideEffects(error);
            return send(RetryRunDocument, { ...request, confirmed: true });
          },
        );
        await reportStart(command, run);
      },
    );
}
