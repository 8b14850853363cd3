import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, HostError } from '../host-error';
import { Child, type Command, SIGNALS, STOP_GRACE_MS } from './child';
import { isAlive } from './identity';
import { type HomeLock, homeLock } from './home-lock';
import { poll } from './poll';
import { type ProcessName, runningProcess } from './records';
import { signalGroup } from './tether';

interface Service {
  name: ProcessName;
  /** Called before every start, restarts included. */
  command: () => Command;
  /** Absent: ready once started. */
  isReady?: (pid: number) => boolean | Promise<boolean>;
  /** How many starts may fail before the first success. Default 1. */
  attempts?: number;
}

/** How slow work tells a person what it is doing, and learns that they gave up. */
export interface Progress {
  report: (message: string) => void;
  signal: AbortSignal;
}

const TITLES: Record<ProcessName, string> = {
  postgres: 'Postgres',
  temporal: 'Temporal',
  migrate: 'The migration',
  api: 'The API',
  worker: 'The worker',
};

const CLIENTS: ProcessName[] = ['api', 'worker', 'migrate'];

const SERVERS: ProcessName[] = ['temporal', 'postgres'];

/** Clients first, so that they can finish their writes. */
const STOP_ORDER: ProcessName[][] = [CLIENTS, SERVERS];

const READY_TIMEOUT_MS = 120_000;
const RESTART_DELAY_MS = { first: 250, longest: 15_000 };
/** A process that lasted this long is not in a crash loop. */
const STEADY_MS = 60_000;

/** Owns one home: starts its processes, restarts those that die, and stops them all. */
export class Supervisor implements Progress {
  readonly signal: AbortSignal;
  private readonly stopping = new AbortController();
  private readonly children = new Map<ProcessName, Child>();

  private constructor(
    readonly home: string,
    readonly report: Progress['report'],
    private readonly lock: HomeLock,
  ) {
    this.signal = this.stopping.signal;
  }

  /** Refuses a home that is in use, and ends whatever a killed launcher left running in it. */
  static async open(home: string, report: Progress['report']): Promise<Supervisor> {
    const supervisor = new Supervisor(home, report, await homeLock(home, report));
    for (const names of STOP_ORDER) await Promise.all(names.map((name) => supervisor.endLeftover(name)));
    return supervisor;
  }

  /** Resolves once the service is ready, and keeps it running from then on. */
  async keep(service: Service): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const child = this.spawn(service.name, service.command());
      const settled = await poll(async () => {
        this.signal.throwIfAborted();
        if (child.exit) return true;
        return child.pid !== undefined && (await (service.isReady?.(child.pid) ?? true));
      }, READY_TIMEOUT_MS);
      if (!settled) throw failure(child, `was not ready after ${READY_TIMEOUT_MS / 1000} s`);
      if (!child.exit) return void this.restartOnExit(service, child);
      if (attempt >= (service.attempts ?? 1)) throw failure(child, `did not start (${child.exit.cause})`);
      await sleep(1000, undefined, { signal: this.signal });
    }
  }

  /** Runs a command to its end. */
  async run(name: ProcessName, command: Command): Promise<void> {
    const child = this.spawn(name, command);
    const { ok, cause } = await child.exited;
    this.signal.throwIfAborted();
    if (!ok) throw failure(child, `failed (${cause})`);
  }

  /** The API and the worker get `drainMs` for what they have under way. */
  async stop(drainMs: number = 0): Promise<void> {
    this.stopping.abort();
    const stop = (names: ProcessName[], ms: number): Promise<unknown> =>
      Promise.all(names.map(async (name) => this.children.get(name)?.stop(ms)));
    this.lock.giveNotice();
    await stop(CLIENTS, drainMs);
    // The next launcher need wait no longer: it treats what is still stopping as left over.
    this.lock.release();
    await stop(SERVERS, 0);
  }

  /** Cuts `stop` short. Postgres and Temporal still end cleanly. */
  killClients(): void {
    for (const name of CLIENTS) this.children.get(name)?.kill();
  }

  private spawn(name: ProcessName, command: Command): Child {
    this.signal.throwIfAborted();
    const child = new Child(this.home, name, command);
    this.children.set(name, child);
    return child;
  }

  private async restartOnExit({ name, command }: Service, first: Child): Promise<void> {
    let child = first;
    let delay = RESTART_DELAY_MS.first;
    while (!this.signal.aborted) {
      const since = performance.now();
      const { cause } = await child.exited;
      if (this.signal.aborted) return;
      if (performance.now() - since > STEADY_MS) delay = RESTART_DELAY_MS.first;
      try {
        this.report(`${TITLES[name]} stopped (${cause}); starting it again. See ${child.logPath}`);
        await sleep(delay, undefined, { signal: this.signal });
        delay = Math.min(delay * 2, RESTART_DELAY_MS.longest);
        child = this.spawn(name, command());
      } catch (error) {
        if (!hasCode(error, 'ABORT_ERR'))
          this.report(`${TITLES[name]} could not start: ${(error as Error).message}`);
      }
    }
  }

  private async endLeftover(name: ProcessName): Promise<void> {
    const leftover = runningProcess(this.home, name);
    if (!leftover) return;
    this.report(`${TITLES[name]} is left from an earlier start; stopping it`);
    for (const signal of [SIGNALS[name].orphaned, 'SIGKILL'] as const) {
      signalGroup(leftover.pid, signal);
      if (await poll(() => !isAlive(leftover), STOP_GRACE_MS)) return;
    }
    throw new HostError(
      `${TITLES[name]} (process ${leftover.pid}) is left from an earlier start and will not stop.`,
    );
  }
}

function failure(child: Child, what: string): HostError {
  return new HostError(`${TITLES[child.name]} ${what}.${child.logTail()}`);
}
