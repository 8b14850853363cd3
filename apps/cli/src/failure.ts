import { inspect } from 'node:util';
import { messageOf } from '@forge/domain';
import { HostError } from '@forge/host';
import { CommanderError } from 'commander';
import { note, printJson } from './output';

export const EXIT = { done: 0, refused: 1, badUsage: 2 } as const;

/** Says what went wrong, and returns the exit status. Only a fault of Forge's own shows its stack. */
export function reportFailure(error: unknown, json: boolean): number {
  if (error instanceof CommanderError) {
    // Commander has already printed the help, the version or its complaint.
    if (error.exitCode === 0) return EXIT.done;
    if (json) printJson({ error: { code: 'BAD_USAGE', message: error.message } });
    return EXIT.badUsage;
  }
  const expected = error instanceof HostError;
  note(expected ? error.message : inspect(error));
  if (json) printJson({ error: { code: expected ? 'BAD_SETUP' : 'INTERNAL', message: messageOf(error) } });
  return EXIT.refused;
}
