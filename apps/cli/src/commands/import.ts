import type { Command } from 'commander';
import { PATHS_HELP } from '../definitions/files';
import { baseOption, type BaseVersion, planFiles, saveFiles } from '../definitions/plan';
import { plannedView, savedView } from '../definitions/plan-view';
import { examples } from '../input/options';
import { printResult } from '../output';

interface Options {
  base?: BaseVersion[];
  dryRun?: boolean;
}

export function importCommand(program: Command): void {
  program
    .command('import')
    .summary('save definitions as untrusted')
    .description(
      "Save someone else's definitions. They stay untrusted until an admin marks them, and an import never " +
        'creates or changes a model, a secret or an MCP server.',
    )
    .argument('<path...>', PATHS_HELP)
    .option('--dry-run', 'show what it would change, and save nothing')
    .addOption(baseOption())
    .addHelpText('after', examples('forge import shared.yaml --dry-run', 'forge import shared.yaml'))
    .action(async (paths: string[], { base, dryRun }: Options, command: Command) => {
      const plan = await (dryRun ? planFiles('import', paths) : saveFiles('import', paths, base));
      printResult(command, plan, dryRun ? plannedView(plan) : savedView(plan));
    });
}
