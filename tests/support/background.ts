import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { tether } from '@forge/host';
import type { CommandOptions } from './run-command';
import { until } from './until';

export interface Background {
  pid: number;
  /** Both streams so far, in the order that they arrived. */
  output(): string;
  stdout(): string;
  isRunning(): boolean;
  /** The exit status, or null after a fatal signal. */
  exited: Promise<number | null>;
  /** Resolves once the process has ended, except for SIGSTOP and SIGCONT, which only pause and resume it. */
  kill(signal?: NodeJS.Signals): Promise<void>;
  /** Like `until`, but fails at once, with the output, if the process ends first. */
  waitFor(check: () => unknown): Promise<void>;
  /** Forgets the output so far, and no longer keeps this process from exiting. */
  setAside(): void;
}

/** Starts a process in a group of its own. It cannot outlive the tests. */
export function startBackground(
  file: string,
  args: string[],
  options: Omit<CommandOptions, 'stdin'>,
): Background {
  const child = spawn(file, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  tether(child, 'SIGKILL');
  let output = '';
  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    output += chunk;
    stdout += chunk;
  });
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  const exited = once(child, 'exit').then(() => child.exitCode);
  const isRunning = () => child.exitCode === null && child.signalCode === null;

  return {
    pid: child.pid!,
    output: () => output,
    stdout: () => stdout,
    isRunning,
    exited,
    async kill(signal = 'SIGTERM') {
      child.kill(signal);
      if (signal !== 'SIGSTOP' && signal !== 'SIGCONT') await exited;
    },
    setAside() {
      output = stdout = '';
      for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle.unref();
    },
    async waitFor(check) {
      let passed: unknown;
      await until(async () => (passed = await check()) || !isRunning(), { timeoutMs: 90_000 }).catch(
        (error) => {
          throw new Error(`${args.join(' ')}: ${error.message}\n${output}`);
        },
      );
      if (!passed) throw new Error(`${args.join(' ')} ended early:\n${output}`);
    },
  };
}
