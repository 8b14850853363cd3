import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { send } from '../api/client';
import { ExportDocument, ExportZipDocument } from '../definitions/definitions.generated';
import { type DefinitionName, labelOf, nameArgument } from '../definitions/names';
import { examples } from '../input/options';
import { unreadable } from '../input/read';
import { note, printJson, printResult, wantsJson, write } from '../output';

async function saveZip(name: DefinitionName, file: string, command: Command): Promise<void> {
  const { zip } = (await send(ExportZipDocument, name)).exportBundle;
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
      const { definitions, yaml, requires } = (await send(ExportDocument, name)).exported;
      if (wantsJson(command)) printJson(definitions);
      else if (process.stdout.isTTY) write(process.stdout, yaml);
      // A file must get every character, or applying it would change the definition.
      else process.stdout.write(yaml);
      if (requires.length > 0) note(`Not included: ${requires.map(labelOf).join(', ')}`);
    });
}
