import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { type Environment, tether } from '@forge/host';

export interface CommandResult {
  status: number | null;
  stdout: string;
  stderr: string;
  /** Standard output parsed, if it is one JSON value. */
  json: any;
}

export interface CommandOptions {
  stdin?: string | Buffer;
  env?: Environment;
  cwd?: string;
  uid?: number;
  gid?: number;
}

/** Runs a program to its end, whatever its exit status. */
export async function runCommand(
  file: string,
  args: string[],
  { stdin, ...options }: CommandOptions = {},
): Promise<CommandResult> {
  const child = spawn(file, args, { ...options, detached: true });
  tether(child, 'SIGKILL');
  // The program may exit without reading its input.
  child.stdin.on('error', () => {}).end(stdin);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: child.exitCode, stdout, stderr, json: parseJson(stdout) };
}

/** Like `runCommand`, for set-up: a failure throws, with what the program said. */
export async function mustRun(
  file: string,
  args: string[],
  options?: CommandOptions,
): Promise<CommandResult> {
  const result = await runCommand(file, args, options);
  if (result.status === 0) return result;
  throw new Error(
    `${[file, ...args].join(' ')} failed (${result.status}):\n${result.stdout}${result.stderr}`,
  );
}

function parseJson(output: string): unknown {
  try {
    return JSON.parse(output);
  } catch {
    return undefined;
  }
}
