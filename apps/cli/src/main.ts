#!/usr/bin/env node
import { Command } from 'commander';
import { COMMANDS } from './commands';
import { reportFailure } from './failure';

/** Filled in by the build, from package.json. */
declare const FORGE_VERSION: string;

const program = new Command('forge')
  .description('Runs AI agents and multi-step workflows durably.')
  .version(FORGE_VERSION)
  .option('--json', 'print one JSON value, and nothing else, on standard output')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();

for (const register of COMMANDS) register(program);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = reportFailure(error, program.opts().json === true);
});
