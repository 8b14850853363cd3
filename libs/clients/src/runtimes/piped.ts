import { type Block, type JsonObject, parseDuration } from '@forge/domain';
import {
  type LinkHost,
  type PreparedTurn,
  type RuntimeLink,
  type RuntimeTarget,
  type TurnEnd,
  type TurnRequest,
} from './link';
import { Program } from './program';

/** `stop` is for a turn that is being ended. */
export type Permission = 'allow' | 'refuse' | 'stop';

export interface Decision {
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
    return (this.program = new Program({ ...this.target, args }, this.host.signal));
  }

  protected within<T>(request: PromiseLike<T>): Promise<T> {
    return this.program?.within(request) ?? Promise.resolve(request);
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
