import { type Command, Help } from 'commander';
import { createProgram } from '../../apps/cli/src/program';
import type { Blocks } from './blocks';
import { code, table } from './markdown';

const help = new Help();

/** What `--help` says of every command, under the headings of `forge --help`. */
export function commandBlocks(): Blocks {
  const groups = new Map<string, Command[]>();
  for (const command of createProgram('').commands)
    groups.set(command.helpGroup(), [...(groups.get(command.helpGroup()) ?? []), command]);
  const parts = [...groups].flatMap(([heading, commands]) => [
    `## ${heading.replace(/:$/, '')}`,
    ...commands.flatMap((command) => partsOf(command, 'forge')),
  ]);
  return new Map([['commands', parts.join('\n\n')]]);
}

function partsOf(command: Command, parent: string): string[] {
  const name = `${parent} ${command.name()}`;
  const args = command.registeredArguments.map((argument) => {
    const term = argument.name().toUpperCase() + (argument.variadic ? '…' : '');
    return { term: argument.required ? term : `[${term}]`, meaning: help.argumentDescription(argument) };
  });
  // Every command takes these two, which the page says once.
  const options = help
    .visibleOptions(command)
    .filter(({ long }) => long !== '--json' && long !== '--help')
    .map((option) => ({
      term: option.flags.replace(
        /<(.*?)(\.\.\.)?>/,
        (_, value: string, more) => value.toUpperCase() + (more ? '…' : ''),
      ),
      meaning: help.optionDescription(option) + (option.mandatory ? ' (required)' : ''),
    }));
  const rows = [...args, ...options].flatMap(({ term, meaning }) =>
    meaning ? [[code(term), escaped(meaning)]] : [],
  );
  return [
    `${parent === 'forge' ? '###' : '####'} ${code([name, ...args.map(({ term }) => term)].join(' '))}`,
    escaped(command.description())
      .replace(/^./, (initial) => initial.toUpperCase())
      .replace(/\.?$/, '.'),
    ...(rows.length > 0 ? [table(['Takes', 'Meaning'], rows)] : []),
    ...notesOf(command),
    ...command.commands.flatMap((inner) => partsOf(inner, name)),
  ];
}

/** Help is plain text, in which Markdown would take an angle bracket or a star for its own. */
function escaped(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** The text that a command adds after its help, which commander gives only by printing it. */
function notesOf(command: Command): string[] {
  let printed = '';
  command.configureOutput({
    writeOut: (text) => (printed += text),
    getOutHasColors: () => false,
    getOutHelpWidth: () => 80,
  });
  command.outputHelp();
  const paragraphs = printed.slice(command.helpInformation().length).trim().split('\n\n').filter(Boolean);
  return paragraphs.map((paragraph) =>
    paragraph.startsWith('Examples:')
      ? paragraph.replace('Examples:', '```sh').replaceAll('\n  ', '\n') + '\n```'
      : escaped(paragraph),
  );
}
