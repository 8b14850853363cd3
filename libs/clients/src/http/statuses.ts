import { LIMITS } from '@forge/domain';
import { parseRetryAfter } from '../network';

/**
 * How long to wait, if the answer shows that nothing happened and that a later try may do better. A 503 shows it only
 * with Retry-After: a proxy answers a bare one when it loses a backend that may have acted.
 */
export function waitBeforeResend(status: number, retryAfter: string | null | undefined): number | undefined {
  const waitMs = parseRetryAfter(retryAfter);
  const isBusy = status === 429 || (status === 503 && !Number.isNaN(waitMs));
  return isBusy ? Math.min(waitMs || 0, LIMITS.retryAfterMs) : undefined;
}
