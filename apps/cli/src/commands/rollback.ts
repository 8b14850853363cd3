import type { Command } from 'commander';
import { send } from '../api/client';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { describeTrust, diffView } from '../definitions/plan-view';
import { showProblems } from '../definitions/problems';
import { PlanRollBackDocument, RollBackDocument } from '../definitions/publishing.generated';
import { examples, wholeNumber } from '../input/options';
import { printResult } from '../output';
import { lines } from '../terminal/text';

export function rollbackCommand(program: Command): void {
  program
    .command('rollback')
    .summary('make an earlier version live again')
    .description('Publish a copy of an earlier version. Doing it again goes one step further back.')
    .addArgument(nameArgument())
    .option('--to <n>', 'the version (default: the one that was live before the latest)', wholeNumber(1))
    .option('--dry-run', 'show what would change, and change nothing')
    .addHelpText(
      'after',
      examples('forge rollback workflow/refund', 'forge rollback skill/tone --to 3 --dry-run'),
    )
    .action(
      async (name: DefinitionName, { to, dryRun }: { to?: number; dryRun?: boolean }, command: Command) => {
        const { plan } = await send(PlanRollBackDocument, { ...name, to });
        if (dryRun) {
          const summary = `${labelOf(name)} would go from v${plan.from} back to v${plan.to.version}.`;
          return printResult(command, plan, lines([diffView(plan.diff), summary]));
        }
        const { rolledBack } = await send(RollBackDocument, { ...name, to, from: plan.from });
        showProblems(rolledBack.problems);
        const done = rolledBack.items.map(
          (item) =>
            `${labelOf(item)} is back as it was at v${rolledBack.restored}. That is v${item.version}, and ${describeTrust(item)}.`,
        );
        printResult(command, rolledBack, lines(done));
      },
    );
}
