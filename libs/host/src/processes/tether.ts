import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { hasCode } from '../host-error';

/**
 * Ends a detached child, with its process group, if this process dies first, even by `kill -9`. A shell waits on a
 * pipe from us, which the system closes when we go. It is dismissed when the child exits, before the id can be reused.
 */
export function tether(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  const script = 'read -r _ || kill -s "$1" -- "-$2"';
  const watcher = spawn(
    '/bin/sh',
    ['-c', script, 'forge-tether', signal.replace('SIG', ''), String(child.pid)],
    {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    },
  );
  watcher.unref();
  (watcher.stdin as Socket).unref();
  child.once('exit', () => watcher.kill('SIGKILL'));
}

/** Signals a process group, which may have ended a moment ago. */
export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}
