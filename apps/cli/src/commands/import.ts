import { type Command, Option } from 'commander';
import { bundleView, importBundle, isBundle } from '../definitions/bundle';
import type { BaseVersionInput } from '../definitions/definitions.generated';
import { PATHS_HELP } from '../definitions/files';
import { baseOption, planFiles, saveFiles } from '../definitions/plan';
import { plannedView, savedView } from '../definitions/plan-view';
import { badUsage } from '../failure';
import { examples } from '../input/options';
import { printResult } from '../output';

interface Options {
  base?: BaseVersionInput[];
  dryRun?: boolean;
  overwrite?: boolean;
  copy?: boolean;
}

export function importCommand(program: Command): void {
  program
    .command('import')
    .summary('save definitions as untrusted')
    .description(
      'Save an export from Forge, agents from Witsy, or one plugin or skill as a folder or a zip. They stay untrusted until an admin marks them, and an import never ' +
        'creates or changes a model, a secret or an MCP server.',
    )
    .argument('<path...>', PATHS_HELP)
    .option('--dry-run', 'show what it would change, and save nothing')
    .option('--overwrite', 'where a name is in use, save a new version of that')
    .addOption(new Option('--copy', 'where a name is in use, save under another').conflicts('overwrite'))
    .addOption(baseOption())
    .addHelpText(
      'after',
      examples(
        'forge import shared.yaml --dry-run',
        'forge import shared.yaml',
        'forge import review-toolkit.zip',
      ),
    )
    .action(async (paths: string[], { base, dryRun, overwrite, copy }: Options, command: Command) => {
      const bundle = paths.find(isBundle);
      if (bundle !== undefined) {
        if (paths.length > 1 || copy || base)
          throw badUsage('A plugin or a skill is imported by itself, without --copy or --base.');
        const plan = await importBundle(bundle, { dryRun, overwrite });
        return printResult(command, plan, bundleView(plan, dryRun));
      }
      const onClash = copy ? 'copy' : overwrite ? 'overwrite' : undefined;
      const plan = await (dryRun
        ? planFiles('import', paths, onClash)
        : saveFiles('import', paths, { base, onClash }));
      printResult(command, plan, dryRun ? plannedView(plan) : savedView(plan));
    });
}
