import type { Command } from 'commander';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** A command's one result: the value with `--json`, else the text. */
export function printResult(command: Command, value: unknown, text: string): void {
  if (wantsJson(command)) printJson(value);
  else process.stdout.write(`${text}\n`);
}

/** Progress and remarks go to standard error, which leaves standard output to the result. */
export function note(message: string): void {
  process.stderr.write(`${message}\n`);
}
