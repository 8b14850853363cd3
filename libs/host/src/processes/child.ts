import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../settings/environment';
import { type ProcessName, recordProcess } from './records';
import { signalGroup, tether } from './tether';

export interface Command {
  file: string;
  args: string[];
  env?: Environment;
  cwd?: string;
  uid?: number;
  gid?: number;
  /** Opened here and handed over as descriptor 3. */
  openFolder?: string;
}

/** How each is asked to stop, and how it is ended when its launcher is gone. Only Postgres gains by a clean end. */
export const SIGNALS: Record<ProcessName, { stop: NodeJS.Signals; orphaned: NodeJS.Signals }> = {
  api: { stop: 'SIGTERM', orphaned: 'SIGKILL' },
  worker: { stop: 'SIGTERM', orphaned: 'SIGKILL' },
  migrate: { stop: 'SIGTERM', orphaned: 'SIGKILL' },
  temporal: { stop: 'SIGTERM', orphaned: 'SIGKILL' },
  postgres: { stop: 'SIGINT', orphaned: 'SIGINT' },
};

export const STOP_GRACE_MS = 10_000;
const LOG_ROTATION_BYTES = 20 * 1024 * 1024;
const LOG_TAIL_LINES = 15;

interface Exit {
  ok: boolean;
  /** Such as "exit status 1" or "SIGKILL". */
  cause: string;
}

/** A process of a home. It has a process group of its own, so Ctrl-C reaches the launcher alone, which keeps order. */
export class Child {
  readonly pid: number | undefined;
  readonly exited: Promise<Exit>;
  readonly logPath: string;
  exit: Exit | undefined;
  private readonly logStart: number;

  constructor(
    home: string,
    readonly name: ProcessName,
    { file, args, openFolder, ...options }: Command,
  ) {
    this.logPath = prepareLog(home, name);
    const log = openSync(this.logPath, 'a', 0o600);
    this.logStart = statSync(this.logPath).size;
    const folder = openFolder ? [openSync(openFolder, 'r')] : [];
    const child = spawn(file, args, { ...options, detached: true, stdio: ['ignore', log, log, ...folder] });
    this.pid = child.pid;
    this.exited = new Promise<Exit>((resolve) => {
      child.once('error', (error) => resolve({ ok: false, cause: error.message }));
      child.once('exit', (status, signal) =>
        resolve({ ok: status === 0, cause: signal ?? `exit status ${status}` }),
      );
    }).then((exit) => (this.exit = exit));
    tether(child, SIGNALS[name].orphaned);
    for (const descriptor of [log, ...folder]) closeSync(descriptor);
    if (this.pid !== undefined) recordProcess(home, name, this.pid);
  }

  /** `drainMs` is what the process itself allows for work under way. */
  async stop(drainMs: number): Promise<void> {
    const { pid } = this;
    if (this.exit || pid === undefined) return;
    process.kill(pid, SIGNALS[this.name].stop);
    const timer = setTimeout(() => this.kill(), drainMs + STOP_GRACE_MS);
    await this.exited;
    clearTimeout(timer);
  }

  kill(): void {
    if (!this.exit && this.pid !== undefined) signalGroup(this.pid, 'SIGKILL');
  }

  /** The last of what this process wrote, for a message about why it failed. */
  logTail(): string {
    const written = readFileSync(this.logPath).subarray(this.logStart).toString().trimEnd();
    const lines = written.split('\n').slice(-LOG_TAIL_LINES);
    return written ? `\nFrom ${this.logPath}:\n${lines.map((line) => `  ${line}`).join('\n')}` : '';
  }
}

export function logFolder(home: string): string {
  return join(home, 'logs');
}

function prepareLog(home: string, name: ProcessName): string {
  mkdirSync(logFolder(home), { recursive: true, mode: 0o700 });
  const path = join(logFolder(home), `${name}.log`);
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > LOG_ROTATION_BYTES) renameSync(path, `${path}.1`);
  return path;
}
