/** How a lower layer calls code that it may not import. `assembly/` fills each one as the process starts. */
export class Registry<Handlers> {
  private handlers?: Handlers;

  constructor(private readonly name: string) {}

  register(handlers: Handlers): void {
    this.handlers = handlers;
  }

  get(): Handlers {
    if (this.handlers === undefined) throw new RangeError(`Nothing has registered the ${this.name}`);
    return this.handlers;
  }
}

/** Handlers that are all told of one thing, one after another. */
export class Listeners<Args extends unknown[]> extends Registry<((...args: Args) => Promise<void>)[]> {
  async announce(...args: Args): Promise<void> {
    for (const handle of this.get()) await handle(...args);
  }
}
