import { type ClientErrorCode, ForgeClientError } from './error';
import { PAUSE_MS, sleep } from './polling';

/** INTERNAL is what the API answers while its database is away. */
const PASSING: ClientErrorCode[] = ['UNREACHABLE', 'INTERNAL', 'UNAVAILABLE'];

export interface RetryOptions {
  /** Counted from the first failure. Infinity is for a Forge that is known to be at this address. */
  forMs: number;
  /** False for a change that must not be sent again once it may have been made. Default: true. */
  isRepeatable?: boolean;
  signal?: AbortSignal;
  onRetry?: (error: ForgeClientError) => void;
}

/** Tries again after each failure that may pass. If any attempt may have made its change, the last error says so. */
export async function retrying<T>(
  attempt: () => Promise<T>,
  { forMs, isRepeatable = true, signal, onRetry }: RetryOptions,
): Promise<T> {
  let deadline: number | undefined;
  let mayBeDone = false;
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ForgeClientError)) throw error;
      mayBeDone ||= error.mayBeDone;
      deadline ??= performance.now() + forMs;
      const mayPass = PASSING.includes(error.code) && (forMs === Infinity || !isWrongAddress(error));
      if (!mayPass || (mayBeDone && !isRepeatable) || performance.now() >= deadline)
        throw mayBeDone ? inDoubt(error) : error;
      onRetry?.(error);
      // At random, so that clients which failed together do not come back together.
      const longest = Math.min(PAUSE_MS.least * 2 ** failures, PAUSE_MS.most);
      await sleep(longest * (1 - Math.random() / 2), signal);
    }
  }
}

/** Something else answered, and not as a proxy does whose server is busy or away. */
function isWrongAddress({ details }: ForgeClientError): boolean {
  const status = details?.httpStatus;
  return typeof status === 'number' && status < 500 && status !== 408 && status !== 429;
}

function inDoubt({ code, message, details }: ForgeClientError): ForgeClientError {
  const doubt = 'The change may have been made: check before you repeat it.';
  return new ForgeClientError(code, `${message} ${doubt}`, { details, mayBeDone: true });
}
