import { CancellationScope, isCancellation } from '@temporalio/workflow';

export const TIMED_OUT = Symbol('timed out');

/** Runs `work` under a workflow timer, which cancels it. Without `ms` there is no timer. */
export async function within<T>(
  ms: number | undefined,
  work: () => Promise<T>,
): Promise<T | typeof TIMED_OUT> {
  if (ms === undefined) return work();
  if (ms <= 0) return TIMED_OUT;
  const outer = CancellationScope.current();
  try {
    return await CancellationScope.withTimeout(Math.ceil(ms), work);
  } catch (error) {
    if (isCancellation(error) && !outer.consideredCancelled) return TIMED_OUT;
    throw error;
  }
}

/** An attempt's time-out. It runs only while work is under way, so waiting for a person is free. */
export class Clock {
  constructor(
    private readonly limitMs: number | undefined,
    public remainingMs: number | undefined = limitMs,
  ) {}

  async time<T>(work: () => Promise<T>): Promise<T | typeof TIMED_OUT> {
    const startedAt = Date.now();
    const result = await within(this.remainingMs, work);
    if (this.remainingMs !== undefined) this.remainingMs -= Date.now() - startedAt;
    return result;
  }

  restart(): void {
    this.remainingMs = this.limitMs;
  }

  /** For one of several calls that run side by side. */
  fork(): Clock {
    return new Clock(this.limitMs, this.remainingMs);
  }

  /** Goes on from the slowest of them. */
  join(forks: Clock[]): void {
    const left = forks.flatMap((fork) => fork.remainingMs ?? []);
    if (left.length > 0) this.remainingMs = Math.min(...left);
  }
}
