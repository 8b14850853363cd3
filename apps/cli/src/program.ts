import { Command, type OutputConfiguration } from 'commander';
import { COMMANDS } from './commands';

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

function addJsonOption(command: Command): void {
  command.option('--json', 'print one JSON value, and nothing else, on standard output');
  command.commands.forEach(addJsonOption);
}

/** Without commander's "[options]", which every command would have. */
function subcommandTerm(command: Command): string {
  return `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim();
}

/** The `forge` command with all those under it. The manual's list of commands is made from it too. */
export function createProgram(version: string, output: OutputConfiguration = {}): Command {
  const program = new Command('forge')
    .description('Runs AI agents and multi-step workflows durably.')
    .version(version)
    // Otherwise `--input -V` would print the version.
    .enablePositionalOptions()
    .configureOutput(output)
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
  return program;
}
