import type { Command } from 'commander';
import { render, safeJson, type Text } from './terminal/text';

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

export function write(stream: NodeJS.WriteStream, text: Text): void {
  stream.write(render(text, stream.isTTY && stream.hasColors()));
}

export function printJson(value: unknown): void {
  process.stdout.write(`${safeJson(value, 2)}\n`);
}

export function printText(text: Text): void {
  write(process.stdout, [text, '\n']);
}

/** A command's one result: the value with `--json`, else the text. */
export function printResult(command: Command, value: unknown, text: Text): void {
  if (wantsJson(command)) printJson(value);
  else printText(text);
}

/** Progress and remarks go to standard error, which leaves standard output to the result. */
export function note(message: Text): void {
  write(process.stderr, [message, '\n']);
}
