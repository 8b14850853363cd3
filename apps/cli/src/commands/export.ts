import type { Json } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { type DefinitionName, nameArgument } from '../definitions/names';
import { examples } from '../input/options';
import { note, printJson, wantsJson, write } from '../output';

interface Export {
  definitions: Json[];
  yaml: string;
  requires: { kind: string; name: string }[];
}

const EXPORT = operation<{ exported: Export }, DefinitionName>(`
  query ($kind: DefinitionKind, $name: String!) {
    exported: exportDefinition(kind: $kind, name: $name) { definitions yaml requires { kind name } }
  }`);

export function exportCommand(program: Command): void {
  program
    .command('export')
    .summary('print a definition and what it uses')
    .description(
      'Print a definition and all that it refers to, as `apply` and `import` take them. It holds no secrets.',
    )
    .addArgument(nameArgument())
    .addHelpText('after', examples('forge export workflow/refund > refund.yaml'))
    .action(async (name: DefinitionName, _options: unknown, command: Command) => {
      const { definitions, yaml, requires } = (await send(EXPORT, name)).exported;
      if (wantsJson(command)) printJson(definitions);
      else if (process.stdout.isTTY) write(process.stdout, yaml);
      // A file must get every character, or applying it would change the definition.
      else process.stdout.write(yaml);
      if (requires.length > 0)
        note(`Not included: ${requires.map(({ kind, name }) => `${kind}/${name}`).join(', ')}`);
    });
}
