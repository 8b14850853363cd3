import type { RetryOutline } from './outline';
import type { FailedVerdict } from './verdict';

export const DEFAULT_RETRY: RetryOutline = { attempts: 3, delayMs: 1000 };
const LONGEST_BACKOFF_MS = 5 * 60_000;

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
