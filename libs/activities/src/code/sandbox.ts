import { type ChildProcess, fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { assetPath } from '@forge/host';
import type { Outcome, Script } from './protocol';

const IDLE_MS = 5 * 60_000;

/** The process died, which says nothing about the code that it was running. */
export class SandboxLost extends Error {}

/** A process for one script at a time. It starts when first needed, and ends when it has been idle for a while. */
export class Sandbox {
  private child?: ChildProcess;
  private idle?: NodeJS.Timeout;

  constructor(private readonly priority: 'normal' | 'low') {}

  run(script: Script): Promise<Outcome> {
    clearTimeout(this.idle);
    const child = (this.child ??= this.start());
    return new Promise((resolve, reject) => {
      const lose = (cause: unknown): void => reject(new SandboxLost(String(cause)));
      child.once('exit', lose).once('error', lose);
      child.once('message', (outcome: Outcome) => {
        child.off('exit', lose).off('error', lose);
        this.idle = setTimeout(() => this.stop(), IDLE_MS).unref();
        resolve(outcome);
      });
      // If the child has died, `exit` says so.
      child.send(script, () => undefined);
    });
  }

  stop(): void {
    clearTimeout(this.idle);
    this.child?.kill('SIGKILL');
    this.child = undefined;
  }

  private start(): ChildProcess {
    const child = fork(assetPath('code.js'), {
      execArgv: [],
      env: { TZ: 'UTC' },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    if (this.priority === 'low' && child.pid)
      setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    const forget = (): void => void (this.child === child && (this.child = undefined));
    child.on('exit', forget).on('error', forget).unref();
    child.channel?.unref();
    return child;
  }
}
