import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Block, type JsonObject, LIMITS, messageOf, parseDuration } from '@forge/domain';
import { NoAnswer } from '../network';
import { Program } from '../program';
import {
  type LinkHost,
  type PreparedTurn,
  RuntimeFailure,
  type RuntimeLink,
  type RuntimeTarget,
  type TurnEnd,
  type TurnRequest,
} from './link';

/** `stop` is for a turn that is being ended. */
export type Permission = 'allow' | 'refuse' | 'stop';

interface Decision {
  permission: Permission;
  /** Of the block's form. */
  values?: JsonObject;
}

/** A runtime that is a process on the worker, spoken to over its pipes. Its turn lives as long as the link. */
export abstract class PipedLink implements RuntimeLink {
  private program?: Program;
  private readonly asking = new Map<string, (decision: Decision) => void>();
  private turn?: { ended: Promise<void>; end: () => void };
  private over = false;

  constructor(
    protected readonly target: RuntimeTarget,
    protected readonly host: LinkHost,
  ) {}

  abstract describe(): Promise<string>;
  abstract prepare(request: TurnRequest): Promise<PreparedTurn>;
  /** Returns the runtime's name for the turn, and later calls `finish`. */
  protected abstract begin(body: JsonObject): Promise<string>;
  protected abstract interrupt(): void;

  start(_key: string, body: JsonObject): Promise<string> {
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    this.turn = { ended, end };
    void this.program?.ended.then((reason) => this.finish({ status: 'lost', reason }));
    return this.begin(body);
  }

  answer({ id }: Block, allow: boolean, values?: JsonObject): Promise<boolean> {
    const reply = this.asking.get(id);
    this.asking.delete(id);
    reply?.(allow ? { permission: 'allow', values } : { permission: 'refuse' });
    return Promise.resolve(reply !== undefined && !this.over);
  }

  async close(): Promise<void> {
    const unfinished = this.over ? undefined : this.turn?.ended;
    if (unfinished) this.interrupt();
    for (const reply of this.asking.values()) reply({ permission: 'stop' });
    await this.program?.close(unfinished);
  }

  protected spawn(args = this.target.args): Program {
    const { command = '', env, cwd, folder } = this.target;
    try {
      if (cwd === undefined) mkdirSync(folder, { recursive: true });
      return (this.program = new Program({ command, args, env, cwd }));
    } catch (error) {
      throw new RuntimeFailure(`Cannot start ${command}: ${messageOf(error)}`);
    }
  }

  /** Waits for the answer to a request, for as long as one can still come. */
  protected async within<T>(request: PromiseLike<T>): Promise<T> {
    if (!this.program) return request;
    const done = new AbortController();
    const silence = sleep(
      LIMITS.runtimeAnswerMs,
      `It gave no answer in ${LIMITS.runtimeAnswerMs / 1000} s.`,
      {
        signal: AbortSignal.any([this.host.signal, done.signal]),
      },
    ).catch(() => 'Its answer was no longer awaited.');
    const failure = Promise.race([this.program.ended, silence]).then((why) =>
      Promise.reject(new NoAnswer(why, true)),
    );
    return Promise.race([request, failure]).finally(() => done.abort());
  }

  protected get isUnderWay(): boolean {
    return this.turn !== undefined && !this.over;
  }

  protected ask(block: Block): Promise<Decision> {
    const { approvalTimeout: wait } = this.target;
    this.host.emit({ type: 'block', block: { ...block, waitMs: wait ? parseDuration(wait) : undefined } });
    return new Promise((resolve) => this.asking.set(block.id, resolve));
  }

  /** The runtime no longer waits for the answer. */
  protected withdraw(id: string): void {
    if (this.asking.delete(id)) this.host.emit({ type: 'unblocked', id });
  }

  protected finish(end: TurnEnd): void {
    if (this.over) return;
    this.over = true;
    // Its commands must not outlive it.
    if (end.status === 'lost') this.program?.kill();
    this.host.emit({ type: 'end', end });
    this.turn?.end();
  }
}
