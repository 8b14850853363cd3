import { BUDGET_PERIODS, type BudgetDefinition, type BudgetPeriod, formatUsd } from '@forge/domain';
import { type Command, Option } from 'commander';
import { send } from '../api/client';
import { amend } from '../definitions/amend';
import { dollars, examples } from '../input/options';
import { printListing } from '../terminal/listing';
import { BudgetsDocument } from './budgets.generated';

interface Options {
  per?: BudgetPeriod;
  of?: string[];
  workspaceWide?: boolean;
}

async function list(_: unknown, command: Command): Promise<void> {
  const { budgets } = await send(BudgetsDocument, {});
  const items = budgets.map(({ document, ...row }) => ({
    ...row,
    of: (document as BudgetDefinition).of ?? null,
  }));
  printListing(
    command,
    { items, hasMore: false },
    'There are no budgets. Add one with `forge budgets set`.',
    {
      NAME: ({ name }) => name,
      OF: ({ of }) => of?.join(', ') ?? 'the workspace',
      CAP: ({ capUsd, per }) => `${formatUsd(capUsd)} a ${per}`,
      SPENT: ({ spentUsd, capUsd }) => `${formatUsd(spentUsd)} (${Math.floor((100 * spentUsd) / capUsd)}%)`,
      RESETS: ({ resetsAt }) => `${resetsAt.slice(0, 10)} 00:00 UTC`,
    },
  );
}

export function budgetsCommand(program: Command): void {
  const budgets = program
    .command('budgets')
    .description('list and set what may be spent in a day or a month');
  budgets.command('list').description('list the budgets, with what each has spent').action(list);
  budgets
    .command('set')
    .description('create a budget, or change one. What you leave out stays as it is')
    .argument('<name>', "the budget's name")
    .argument('<usd>', 'the most that may be spent in one period', dollars)
    .addOption(new Option('--per <period>', 'needed for a new one').choices(BUDGET_PERIODS))
    .option('--of <name...>', 'the agents and workflows that share it')
    .addOption(
      new Option('--workspace-wide', 'cover everything, as a new one does without --of').conflicts('of'),
    )
    .addHelpText(
      'after',
      examples(
        'forge budgets set monthly 500 --per month',
        'forge budgets set support 20 --per day --of triage reply',
      ),
    )
    .action((name: string, spendUsd: number, { per, of, workspaceWide }: Options, command: Command) =>
      amend(command, 'budget', name, { spendUsd, ...(per && { per }), ...((of ?? workspaceWide) && { of }) }),
    );
}
