import type { Command } from 'commander';
import type { BaseVersionInput } from '../definitions/definitions.generated';
import { PATHS_HELP } from '../definitions/files';
import { baseOption, saveFiles } from '../definitions/plan';
import { savedView } from '../definitions/plan-view';
import { examples } from '../input/options';
import { printResult } from '../output';

interface Options {
  base?: BaseVersionInput[];
  draft?: boolean;
}

export function applyCommand(program: Command): void {
  program
    .command('apply')
    .summary('save definitions, all or nothing')
    .description('Publish each new or changed definition as a new version: all of them, or none.')
    .argument('<path...>', PATHS_HELP)
    .option('--draft', 'save drafts, and change nothing that is live')
    .addOption(baseOption())
    .addHelpText(
      'after',
      examples(
        'forge apply definitions/',
        'forge apply refund.yaml --draft',
        'forge apply refund.yaml --base workflow/refund@3',
      ),
    )
    .action(async (paths: string[], { base, draft }: Options, command: Command) => {
      const plan = await saveFiles('apply', paths, { base, draft });
      printResult(command, plan, savedView(plan));
    });
}
