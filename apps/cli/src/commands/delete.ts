import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { examples } from '../input/options';
import { printResult } from '../output';

const DELETE = operation<unknown, DefinitionName>(`
  mutation ($kind: DefinitionKind, $name: String!) { deleteDefinition(kind: $kind, name: $name) }`);

export function deleteCommand(program: Command): void {
  program
    .command('delete')
    .summary('delete a definition')
    .description('Delete a definition that nothing else uses. Its runs are kept, and those under way go on.')
    .addArgument(nameArgument())
    .addHelpText('after', examples('forge delete workflow/refund'))
    .action(async (name: DefinitionName, _options: unknown, command: Command) => {
      await send(DELETE, name);
      printResult(command, { ...name, deleted: true }, `Deleted ${labelOf(name)}.`);
    });
}
