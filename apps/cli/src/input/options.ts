import { type Command, InvalidArgumentError, Option } from 'commander';
import { wantsJson } from '../output';

export type Pair = [key: string, value: string];

/** The largest integer that GraphQL carries. */
const MAX_INT = 2 ** 31 - 1;
const HISTORY_ROWS = 50;

/** For `addHelpText('after', …)`. */
export function examples(...commands: string[]): string {
  return ['', 'Examples:', ...commands.map((command) => `  ${command}`)].join('\n');
}

/** Makes a parser into one for an option that may be given many times. */
export function repeated<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export function parsePair(text: string): Pair {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [text.slice(0, at), text.slice(at + 1)];
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= MAX_INT) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  };
}

export function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ''));
  if (amount > 0 && Number.isFinite(amount)) return amount;
  throw new InvalidArgumentError('Give an amount in USD above 0, such as 0.50.');
}

export function oneOf<T extends string>(choices: readonly T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
    if (!choice) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
    return choice;
  };
}

export function limitOption(byDefault = 'all'): Option {
  return new Option('--limit <n>', `only the newest n, or "all" (default: ${byDefault})`).argParser((text) =>
    text === 'all' ? Infinity : wholeNumber(1)(text),
  );
}

/** For a list that grows for ever. A person gets its newest rows, and a script never a part that it takes for all. */
export function historyLimitOption(): Option {
  return limitOption(`${HISTORY_ROWS}, or all with --json`);
}

export function historyLimit(command: Command): number {
  return command.opts<{ limit?: number }>().limit ?? (wantsJson(command) ? Infinity : HISTORY_ROWS);
}
