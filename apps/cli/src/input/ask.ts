import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { LIMITS } from '@forge/domain';
import { askOnTerminal } from '@forge/host';
import { CliError, EXIT } from '../failure';
import { readText, STDIN, withoutFinalBreak } from './read';

export function hasPerson(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Goes on only if a person at a terminal says yes. With nobody there, it throws `unattended`. */
export async function confirm(question: string, unattended: CliError): Promise<void> {
  if (!hasPerson()) throw unattended;
  if (!(await askOnTerminal(question))) throw new CliError('DECLINED', 'Nothing was done.');
}

/** Asks until the answer is the start of one choice. With nobody there, it throws `unattended`. */
export async function choose<T extends string>(
  question: string,
  choices: T[],
  unattended: CliError,
): Promise<T> {
  if (!hasPerson()) throw unattended;
  const terminal = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${question} ${choices.join(' or ')}? `,
  });
  try {
    terminal.prompt();
    for await (const line of terminal) {
      const [chosen, other] = choices.filter((choice) => choice.startsWith(line.trim().toLowerCase()));
      if (chosen && !other) return chosen;
      terminal.prompt();
    }
    throw new CliError('DECLINED', 'Nothing was done.');
  } finally {
    terminal.close();
  }
}

/** From standard input, so that it stays out of the shell's history. */
export async function readSecret(label: string): Promise<string> {
  return process.stdin.isTTY
    ? askHidden(`${label} (not shown): `)
    : withoutFinalBreak(await readText(STDIN, LIMITS.secretBytes));
}

/** Reads a line from the terminal without showing it. */
async function askHidden(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  process.stderr.write(question);
  try {
    for await (const line of terminal) return line;
    throw new CliError('INTERRUPTED', 'Nothing was done.', { exit: EXIT.interrupted });
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}
