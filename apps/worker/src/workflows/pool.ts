/** The items of a pool that nobody has begun. */
class Backlog<T> {
  /** Last first. */
  private readonly items: T[];
  private readonly loans = new Set<Promise<void>>();

  constructor(items: T[]) {
    this.items = items.toReversed();
  }

  get size(): number {
    return this.items.length;
  }

  /** Resolves when items may have come back. Undefined if none are lent. */
  get repayment(): Promise<void> | undefined {
    return this.loans.size > 0 ? Promise.race(this.loans) : undefined;
  }

  take(count: number): T[] {
    return this.items.splice(Math.max(0, this.size - count)).reverse();
  }

  /** Takes the next items, of which `settle` puts back those after the first `used`. */
  lend(count: number): Loan<T> {
    const items = this.take(count);
    let repay = (): void => undefined;
    const loan = new Promise<void>((resolve) => (repay = resolve));
    if (items.length > 0) this.loans.add(loan);
    return {
      items,
      settle: (used) => {
        this.items.push(...items.slice(used).reverse());
        this.loans.delete(loan);
        repay();
      },
    };
  }
}

export interface Loan<T> {
  items: T[];
  settle(used: number): void;
}

/** Does `work` for each item in order, `size` at a time, and begins no more once `stop` holds. */
export async function inPool<T>(
  items: T[],
  size: number,
  stop: () => boolean,
  work: (item: T, backlog: Backlog<T>) => Promise<void>,
): Promise<void> {
  const backlog = new Backlog(items);
  const lane = async (): Promise<void> => {
    while (!stop()) {
      const [item] = backlog.take(1);
      const next = item === undefined ? backlog.repayment : work(item, backlog);
      if (!next) return;
      await next;
    }
  };
  await Promise.all(Array.from({ length: Math.min(size, items.length) }, lane));
}
