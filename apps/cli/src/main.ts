#!/usr/bin/env node
import { CommanderError } from 'commander';
import { EXIT, reportFailure } from './failure';
import { note, printJson, write } from './output';
import { createProgram } from './program';

/** Filled in by the build, from package.json. */
declare const FORGE_VERSION: string;

const args = process.argv.slice(2);
// Read here, because a complaint about usage can come before the parser has reached the flag.
const json = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');

async function main(): Promise<void> {
  let shown = '';
  const program = createProgram(FORGE_VERSION, {
    writeOut: (text) => (shown += text),
    writeErr: (text) => write(process.stderr, text),
  });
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
