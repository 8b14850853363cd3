import { type Command, Option } from 'commander';
import { bundleView, importBundle, isBundle } from '../definitions/bundle';
import type { BaseVersionInput } from '../definitions/definitions.generated';
import { PATHS_HELP } from '../definitions/files';
import { baseOption, planFiles, saveFiles } from '../definitions/plan';
import { plannedView, savedView } from '../definitions/plan-view';
import { badUsage } from '../failure';
import { examples, type Pair, parsePair, repeated } from '../input/options';
import { printResult } from '../output';

interface Options {
  base?: BaseVersionInput[];
  dryRun?: boolean;
  overwrite?: boolean;
  copy?: boolean;
  person?: Pair[];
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
    .option(
      '--person <email=who>',
      'put a member, or for an approver a role, in the place of someone whom it names (repeatable)',
      repeated(parsePair),
    )
    .addOption(baseOption())
    .addHelpText(
      'after',
      examples(
        'forge import shared.yaml --dry-run',
        'forge import shared.yaml --person ada@old.example=admin',
        'forge import review-toolkit.zip',
      ),
    )
    .action(
      async (paths: string[], { base, dryRun, overwrite, copy, person = [] }: Options, command: Command) => {
        const people = person.map(([from, to]) => ({ from, to }));
        const bundle = paths.find(isBundle);
        if (bundle !== undefined) {
          if (paths.length > 1 || copy || base)
            throw badUsage('A plugin or a skill is imported by itself, without --copy or --base.');
          const plan = await importBundle(bundle, { dryRun, overwrite, people });
          return printResult(command, plan, bundleView(plan, dryRun));
        }
        const onClash = copy ? 'copy' : overwrite ? 'overwrite' : undefined;
        const plan = await (dryRun
          ? planFiles('import', paths, { onClash, people })
          : saveFiles('import', paths, { base, onClash, people }));
        printResult(command, plan, dryRun ? plannedView(plan) : savedView(plan));
      },
    );
}
