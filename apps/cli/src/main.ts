#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { COMMANDS } from './commands';
import { EXIT, reportFailure } from './failure';
import { note, printJson, write } from './output';

/** Filled in by the build, from package.json. */
declare const FORGE_VERSION: string;

const HELP = `
Examples:
  forge apply examples/hello.yaml
  forge run hello --var who=team --wait
  forge approvals list
  forge help run

Commands reach the Forge at FORGE_URL with the key FORGE_API_KEY. Without
those, they act as the operator of the installation in FORGE_HOME (.forge).

Exit status: 0 done; 1 refused or, with --wait, the run did not succeed;
2 bad usage or an invalid file.`;

const args = process.argv.slice(2);
// Read here, because a complaint about usage can come before the parser has reached the flag.
const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');

function addJsonOption(command: Command): void {
  command.option('--json', 'print one JSON value, and nothing else, on standard output');
  command.commands.forEach(addJsonOption);
}

/** Without commander's "[options]", which every command would have. */
function subcommandTerm(command: Command): string {
  return `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();
}

async function main(): Promise<void> {
  let shown = '';
  const program = new Command('forge')
    .description('Runs AI agents and multi-step workflows durably.')
    .version(FORGE_VERSION)
    // Otherwise `--input -V` would print the version.
    .enablePositionalOptions()
    .configureOutput({ writeOut: (text) => (shown += text), writeErr: (text) => write(process.stderr, text) })
    .configureHelp({ subcommandTerm })
    .showHelpAfterError('Add --help to see the usage.')
    .addHelpText('after', HELP)
    .exitOverride();

  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const register of commands) register(program);
  }
  program.commandsGroup('Help:').helpCommand(true);
  addJsonOption(program);

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
    if (!json) write(process.stdout, shown);
    else printJson(error.code === 'commander.version' ? { version: FORGE_VERSION } : { help: shown });
  }
}

// A reader that has seen enough, such as `head`, is no failure. A full disk is.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  note(`Cannot write the output: ${error.message}`);
  process.exitCode = EXIT.refused;
});
process.stderr.on('error', () => {});

// The process is left to end by itself, which it does only when all the output has been written.
main().catch((error: unknown) => {
  process.exitCode = reportFailure(error, json);
});
