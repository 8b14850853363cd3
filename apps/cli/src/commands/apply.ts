import type { Command } from 'commander';
import type { BaseVersionInput } from '../definitions/definitions.generated';
import { PATHS_HELP } from '../definitions/files';
import { baseOption, saveFiles } from '../definitions/plan';
import { savedView } from '../definitions/plan-view';
import { examples } from '../input/options';
import { printResult } from '../output';

export function applyCommand(program: Command): void {
  program
    .command('apply')
    .summary('save definitions, all or nothing')
    .description('Save each new or changed definition as a new version: all of them, or none.')
    .argument('<path...>', PATHS_HELP)
    .addOption(baseOption())
    .addHelpText(
      'after',
      examples('forge apply definitions/', 'forge apply refund.yaml --base workflow/refund@3'),
    )
    .action(async (paths: string[], { base }: { base?: BaseVersionInput[] }, command: Command) => {
      const plan = await saveFiles('apply', paths, { base });
      printResult(command, plan, savedView(plan));
    });
}
