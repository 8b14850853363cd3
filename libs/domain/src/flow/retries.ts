import type { RetryOutline } from './outline';
import type { FailedVerdict } from './verdict';

export const DEFAULT_RETRY: RetryOutline = { attempts: 3, delayMs: 1000 };
const LONGEST_BACKOFF_MS = 5 * 60_000;
const LONGEST_OUTAGE_BACKOFF_MS = 60_000;

/** How long to wait before another attempt, or undefined when there is to be none. */
export function retryDelay(
  retry: RetryOutline | undefined,
  failures: number,
  failure: FailedVerdict,
): number | undefined {
  if (failure.fault === 'final' || (failure.fault === 'retryable' && !retry)) return undefined;
  const { attempts, delayMs } = retry ?? DEFAULT_RETRY;
  if (failures >= attempts) return undefined;
  const backoff = Math.min(delayMs * 2 ** (failures - 1), Math.max(delayMs, LONGEST_BACKOFF_MS));
  return Math.max(backoff, failure.retryAfterMs ?? 0);
}

/**
 * How long to wait before trying a provider that is down again, or undefined once patience has run out. `chance`, from
 * 0 to 1, spreads out the runs that failed together, so that they do not all come back together.
 */
export function outageDelay(
  { tries, elapsedMs }: { tries: number; elapsedMs: number },
  { patienceMs = 0, retryAfterMs = 0 }: FailedVerdict,
  chance: number,
): number | undefined {
  if (elapsedMs >= patienceMs) return undefined;
  const backoff = Math.min(DEFAULT_RETRY.delayMs * 2 ** (tries - 1), LONGEST_OUTAGE_BACKOFF_MS);
  return Math.ceil(Math.max(backoff / 2, retryAfterMs) + (chance * backoff) / 2);
}
