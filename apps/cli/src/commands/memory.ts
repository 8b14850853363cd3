import { LIMITS } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { badUsage } from '../failure';
import { examples } from '../input/options';
import { readText, STDIN, withoutFinalBreak } from '../input/read';
import { note, printJson, printResult, printText, wantsJson } from '../output';
import { oneLine } from '../terminal/text';
import { MemoryDocument, SaveMemoryDocument } from './memory.generated';

interface Options {
  key?: string;
  revision?: string;
}

const REVISION_HELP = 'refuse if the memory has changed since `memory get --json` gave this revision';

async function get(name: string, { key }: Options, command: Command): Promise<void> {
  const { memory } = await send(MemoryDocument, { name, key });
  if (wantsJson(command)) return printJson(memory);
  if (memory.text === '') note('The memory is empty.');
  else printText(memory.text);
  const others = memory.keys.filter((other) => other !== memory.key && other !== '');
  if (others.length > 0) note(`Other memories, for --key: ${others.map(oneLine).join(', ')}`);
}

async function set(name: string, given: string, { key, revision }: Options, command: Command): Promise<void> {
  if (given === STDIN && process.stdin.isTTY) note('Type the text, and end it with Ctrl-D.');
  const text = given === STDIN ? withoutFinalBreak(await readText(STDIN, LIMITS.valueBytes)) : given;
  // An empty pipe is more often a failed command than a wish to forget everything.
  if (text.trim() === '') throw badUsage('The text is empty. To empty the memory, use `forge memory clear`.');
  const { memory } = await send(SaveMemoryDocument, { name, key, text, revision });
  printResult(command, memory, `Saved the memory of ${name}.`);
}

async function clear(name: string, { key, revision }: Options, command: Command): Promise<void> {
  const { memory } = await send(SaveMemoryDocument, { name, key, text: '', revision });
  const kept = memory.keys.length > 0 ? ' Those under other keys are kept.' : '';
  printResult(command, memory, `Cleared the memory of ${name}.${kept}`);
}

export function memoryCommand(program: Command): void {
  const memory = program
    .command('memory')
    .summary('read and edit what runs remember')
    .description(
      'Read and edit what an agent or a workflow remembers. Everyone who runs it shares its memory.',
    )
    .addHelpText(
      'after',
      examples(
        'forge memory get researcher',
        'forge memory set support --key acme < notes.txt',
        'forge memory clear researcher',
      ),
    );
  const subcommand = (name: string, description: string): Command =>
    memory
      .command(name)
      .description(description)
      .argument('<name>', 'the agent or workflow')
      .option('--key <key>', 'which memory, where the definition has a memoryKey');

  subcommand('get', 'print the memory').action(get);
  subcommand('set', 'replace the memory')
    .argument('[text]', 'the new text, or - to read it from standard input', STDIN)
    .option('--revision <revision>', REVISION_HELP)
    .action(set);
  subcommand('clear', 'empty the memory').option('--revision <revision>', REVISION_HELP).action(clear);
}
