import type { Command } from 'commander';
import { PATHS_HELP } from '../definitions/files';
import { planFiles } from '../definitions/plan';
import { plannedView } from '../definitions/plan-view';
import { examples } from '../input/options';
import { printResult } from '../output';

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .summary('show what apply would change')
    .description('Show what `forge apply` would change, and save nothing.')
    .argument('<path...>', PATHS_HELP)
    .option('--draft', 'show what `forge apply --draft` would change')
    .addHelpText('after', examples('forge diff examples/'))
    .action(async (paths: string[], { draft }: { draft?: boolean }, command: Command) => {
      const plan = await planFiles('apply', paths, { draft });
      printResult(command, plan, plannedView(plan));
    });
}
