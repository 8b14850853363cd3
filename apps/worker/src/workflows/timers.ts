import type { StretchVerdict } from '@forge/domain/flow';
import { CancellationScope, isCancellation, patched } from '@temporalio/workflow';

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

/** An attempt's time-out. It runs only while work is under way, so waiting for a person or a worker is free. */
export class Clock {
  constructor(
    private readonly limitMs: number | undefined,
    public remainingMs: number | undefined = limitMs,
  ) {}

  /**
   * Only the activity knows when it really works, so it is told what time is left and reports what it used. A history
   * from before that has a timer here, and its activity is told nothing.
   */
  async time(
    work: (byTimer: boolean) => Promise<StretchVerdict>,
  ): Promise<StretchVerdict | typeof TIMED_OUT> {
    const startedAt = Date.now();
    const byTimer = this.remainingMs !== undefined && (this.remainingMs <= 0 || !patched('own-time'));
    const result = await within(byTimer ? this.remainingMs : undefined, () => work(byTimer));
    if (byTimer) this.spend(Date.now() - startedAt);
    else if (result !== TIMED_OUT && result.kind !== 'passed') this.spend(result.workedMs);
    return result;
  }

  spend(ms = 0): void {
    if (this.remainingMs !== undefined) this.remainingMs -= ms;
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
