import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_MESSAGE_BYTES, STDERR_TAIL_CHARS } from './limits';
import { readLines } from './lines';

/** For each of: winding a turn down, leaving once its input is closed, and leaving after SIGTERM. */
const GRACE_MS = 2000;
/** For the output of a process that has ended, whose pipes a child of its own may hold open. */
const DRAIN_MS = 200;

type Tether = (child: ChildProcessWithoutNullStreams) => void;
let tether: Tether | undefined;

/** A program has a process group of its own, so something must end it if the worker is killed. */
export function tetherProgramsWith(given: Tether): void {
  tether = given;
}

export interface Command {
  command: string;
  args?: string[];
  env: Record<string, string>;
  cwd?: string;
}

/** The process of a runtime or an MCP server. It gets only the listed variables, and the PATH that finds it. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves, with why, once it has ended. */
  readonly ended: Promise<string>;
  /** Why Forge ended it, if that was for what it wrote. */
  refusal?: string;
  private stderr = '';

  constructor({ command, args = [], env, cwd }: Command) {
    // In a group of its own, so that the commands which it starts can be ended with it, and Ctrl-C spares its calls.
    this.child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, ...env }, detached: true });
    const { child } = this;
    tether?.(child);
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARS);
    });
    this.ended = new Promise((resolve) => {
      const end = (code: number | null, killedBy: string | null): void => {
        const said = this.lastWords;
        resolve(
          this.refusal ?? `Its process ended (${killedBy ?? `status ${code}`})${said ? `: ${said}` : '.'}`,
        );
      };
      child.on('error', (error) =>
        resolve(`Cannot start ${command}${cwd ? ` in ${cwd}` : ''}: ${error.message}`),
      );
      child.on('close', end).on('exit', (...how) => setTimeout(end, DRAIN_MS, ...how));
    });
  }

  /** The end of its standard error. */
  get lastWords(): string {
    return this.stderr.trim();
  }

  onLine(onLine: (line: string) => void): void {
    const onTooLong = (): void => {
      this.refusal = `It wrote a message larger than the limit of ${MAX_MESSAGE_BYTES / 2 ** 20} MB, and was stopped.`;
      this.kill();
    };
    readLines(this.child.stdout, MAX_MESSAGE_BYTES, { onLine, onTooLong });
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
