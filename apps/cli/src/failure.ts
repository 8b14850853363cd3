import { inspect } from 'node:util';
import { type JsonObject, messageOf } from '@forge/domain';
import { HostError } from '@forge/host';
import { CommanderError } from 'commander';
import { note, printJson } from './output';

export const EXIT = { done: 0, refused: 1, badUsage: 2, interrupted: 130 } as const;

interface FailureOptions {
  /** Default: refused. */
  exit?: number;
  details?: JsonObject;
  /** What the command found before it failed. With `--json`, these fields stand beside `error`. */
  result?: object;
}

/** A refusal, the server's or the command's own. Its message says what to do, so it is shown without a stack. */
export class CliError extends Error {
  override readonly name = 'CliError';

  constructor(
    readonly code: string,
    message: string,
    readonly options: FailureOptions = {},
  ) {
    super(message);
  }
}

export function badUsage(message: string): CliError {
  return new CliError('BAD_USAGE', message, { exit: EXIT.badUsage });
}

export function isRefusal(error: unknown, ...codes: string[]): error is CliError {
  return error instanceof CliError && codes.includes(error.code);
}

function asCliError(error: unknown): CliError {
  if (error instanceof CliError) return error;
  if (error instanceof HostError) return new CliError('BAD_SETUP', error.message);
  if (!(error instanceof CommanderError)) return new CliError('INTERNAL', messageOf(error));
  return badUsage(
    error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, ''),
  );
}

/** Says what went wrong, and returns the exit status. Only a fault of Forge's own shows its stack. */
export function reportFailure(error: unknown, json: boolean): number {
  const { code, message, options } = asCliError(error);
  // Commander has already printed its complaint.
  if (!(error instanceof CommanderError))
    note(error instanceof CliError || error instanceof HostError ? message : inspect(error));
  if (json) printJson({ ...options.result, error: { code, message, details: options.details } });
  return options.exit ?? EXIT.refused;
}
