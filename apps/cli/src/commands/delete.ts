import type { Command } from 'commander';
import { send } from '../api/client';
import { DeleteDocument, DeletePluginDocument } from '../definitions/definitions.generated';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { badUsage } from '../failure';
import { examples } from '../input/options';
import { printResult } from '../output';

export function deleteCommand(program: Command): void {
  program
    .command('delete')
    .summary('delete a definition')
    .description('Delete a definition that nothing else uses. Its runs are kept, and those under way go on.')
    .addArgument(nameArgument())
    .option('--members', "delete a plugin's members with it")
    .addHelpText('after', examples('forge delete workflow/refund'))
    .action(async (name: DefinitionName, { members }: { members?: boolean }, command: Command) => {
      if (members && name.kind !== 'plugin') throw badUsage('Only a plugin has members: write plugin/NAME.');
      await (members ? send(DeletePluginDocument, { name: name.name }) : send(DeleteDocument, name));
      printResult(command, { ...name, deleted: true }, `Deleted ${labelOf(name)}.`);
    });
}
