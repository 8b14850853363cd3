import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, messageOf } from '@forge/domain';
import { STDERR_TAIL_CHARS } from '../limits';
import { NoAnswer } from '../network';
import { RuntimeFailure, type RuntimeTarget } from './link';

/** For each of: winding a turn down, leaving once its input is closed, and leaving after SIGTERM. */
const GRACE_MS = 2000;
/** For the output of a process that has ended, whose pipes a child of its own may hold open. */
const DRAIN_MS = 200;

/** A runtime's process, for one turn. It gets only the listed variables, and the PATH that finds it. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves, with why, once it has ended. */
  readonly ended: Promise<string>;
  private stderr = '';

  constructor(
    { command = '', args = [], env, cwd, folder }: RuntimeTarget,
    private readonly signal: AbortSignal,
  ) {
    try {
      if (cwd === undefined) mkdirSync(folder, { recursive: true });
      // In a group of its own, so that the commands which it starts can be ended with it.
      this.child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, ...env }, detached: true });
    } catch (error) {
      throw new RuntimeFailure(`Cannot start ${command}: ${messageOf(error)}`);
    }
    const { child } = this;
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARS);
    });
    this.ended = new Promise((resolve) => {
      const end = (code: number | null, killedBy: string | null): void => {
        const said = this.stderr.trim();
        resolve(`Its process ended (${killedBy ?? `status ${code}`})${said ? `: ${said}` : '.'}`);
      };
      child.on('error', (error) =>
        resolve(`Cannot start ${command}${cwd ? ` in ${cwd}` : ''}: ${error.message}`),
      );
      child.on('close', end).on('exit', (...how) => setTimeout(end, DRAIN_MS, ...how));
    });
  }

  /** Waits for the answer to a request, for as long as one can still come. */
  async within<T>(request: PromiseLike<T>): Promise<T> {
    const done = new AbortController();
    const silence = sleep(
      LIMITS.runtimeAnswerMs,
      `It gave no answer in ${LIMITS.runtimeAnswerMs / 1000} s.`,
      {
        signal: AbortSignal.any([this.signal, done.signal]),
      },
    ).catch(() => 'Its answer was no longer awaited.');
    const failure = Promise.race([this.ended, silence]).then((why) =>
      Promise.reject(new NoAnswer(why, true)),
    );
    return Promise.race([request, failure]).finally(() => done.abort());
  }

  /** Ends it with all that it started. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): void {
    try {
      if (this.child.pid) process.kill(-this.child.pid, signal);
    } catch {
      // They have all ended.
    }
  }

  /** `windingDown` is a turn that has been told to stop, of which nothing may go on. */
  async close(windingDown?: Promise<unknown>): Promise<void> {
    const endsInTime = (...others: Promise<unknown>[]): Promise<unknown> =>
      Promise.race([this.ended, ...others, sleep(GRACE_MS, false, { ref: false })]);
    if (windingDown) await endsInTime(windingDown);
    this.child.stdin.end();
    const left = await endsInTime();
    if (left && !windingDown) return;
    this.kill('SIGTERM');
    await endsInTime();
    this.kill();
  }
}
