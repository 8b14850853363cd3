import { writeFile } from 'node:fs/promises';
import type { Json } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { type DefinitionName, nameArgument } from '../definitions/names';
import { examples } from '../input/options';
import { unreadable } from '../input/read';
import { note, printJson, printResult, wantsJson, write } from '../output';

interface Export {
  definitions: Json[];
  yaml: string;
  requires: { kind: string; name: string }[];
}

const EXPORT = operation<{ exported: Export }, DefinitionName>(`
  query ($kind: DefinitionKind, $name: String!) {
    exported: exportDefinition(kind: $kind, name: $name) { definitions yaml requires { kind name } }
  }`);

const EXPORT_ZIP = operation<{ exportBundle: { zip: string } }, DefinitionName>(`
  query ($kind: DefinitionKind, $name: String!) { exportBundle(kind: $kind, name: $name) { zip } }`);

async function saveZip(name: DefinitionName, file: string, command: Command): Promise<void> {
  const { zip } = (await send(EXPORT_ZIP, name)).exportBundle;
  await writeFile(file, zip, 'base64').catch((error: unknown) => Promise.reject(unreadable(file, error)));
  printResult(command, { file }, `Saved ${file}.`);
}

export function exportCommand(program: Command): void {
  program
    .command('export')
    .summary('print a definition and what it uses')
    .description(
      'Print a definition and all that it refers to, as `apply` and `import` take them. It holds no secrets.',
    )
    .addArgument(nameArgument())
    .option('--zip <file>', "save a plugin or a skill as a zip, in Claude Code's layout")
    .addHelpText(
      'after',
      examples('forge export workflow/refund > refund.yaml', 'forge export plugin/desk --zip desk.zip'),
    )
    .action(async (name: DefinitionName, { zip }: { zip?: string }, command: Command) => {
      if (zip !== undefined) return saveZip(name, zip, command);
      const { definitions, yaml, requires } = (await send(EXPORT, name)).exported;
      if (wantsJson(command)) printJson(definitions);
      else if (process.stdout.isTTY) write(process.stdout, yaml);
      // A file must get every character, or applying it would change the definition.
      else process.stdout.write(yaml);
      if (requires.length > 0)
        note(`Not included: ${requires.map(({ kind, name }) => `${kind}/${name}`).join(', ')}`);
    });
}
