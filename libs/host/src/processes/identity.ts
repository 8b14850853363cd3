import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** A process id is reused, but never with the same start, so the two name one process for ever. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Undefined once the process has ended. */
export function identify(pid: number): ProcessIdentity | undefined {
  const started = process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
  return started ? { pid, started } : undefined;
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}

function startFromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The fields follow the program's name, which may itself hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, threads, ticksSinceBoot] = [fields[0], fields[17], fields[19]];
    // A zombie keeps its files and ports until its last thread has gone.
    if (state === 'Z' && Number(threads) <= 1) return undefined;
    return `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()}/${ticksSinceBoot}`;
  } catch {
    return undefined;
  }
}

function startFromPs(pid: number): string | undefined {
  const { stdout } = spawnSync('/bin/ps', ['-o', 'stat=,lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: { LC_ALL: 'C', TZ: 'UTC' },
  });
  return /^\s*[^Z\s]\S*\s+(.+?)\s*$/.exec(stdout)?.[1];
}
