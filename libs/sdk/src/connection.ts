import { randomUUID } from 'node:crypto';
import type { Agent } from 'node:http';
import { ForgeClientError } from './error';
import { isMutation, type Operation, request } from './requests';
import { retrying, type RetryOptions } from './retrying';
import { baseUrlOf, isKey, type Target } from './target';
import type { ClientOptions } from './types';

export type Ask = <Data, Variables>(
  query: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
) => Promise<Data>;

/** A client's way to Forge, which decides how long each request keeps trying. */
export class Connection {
  private readonly target: Target;
  private readonly retries: RetryOptions;

  constructor(options: ClientOptions) {
    const { retryForMs = 30_000, onRetry } = options;
    if (!(retryForMs >= 0)) throw new ForgeClientError('BAD_SETUP', '`retryForMs` must be 0 or more.');
    this.target = targetOf(options);
    this.retries = { forMs: retryForMs, onRetry };
  }

  attempt<T>(work: (target: Target) => Promise<T>, options: Partial<RetryOptions>): Promise<T> {
    return retrying(() => work(this.target), { ...this.retries, ...options });
  }

  /** Every attempt at a mutation has the same Idempotency-Key, so that Forge answers a repeat as it did the first. */
  send<Data, Variables>(
    operation: Operation<Data, Variables>,
    variables: NoInfer<Variables>,
    options: Partial<RetryOptions>,
  ): Promise<Data> {
    const sending = { signal: options.signal, repeatKey: isMutation(operation) ? randomUUID() : undefined };
    return this.attempt((target) => request(target, operation, variables, sending), options);
  }

  /** For the queries of one wait. Once Forge has answered, it is asked until it does again, as the run outlasts any outage. */
  patiently(signal: AbortSignal | undefined): Ask {
    let { forMs } = this.retries;
    return async (query, variables) => {
      const data = await this.send(query, variables, { forMs, signal });
      forMs = Infinity;
      return data;
    };
  }
}

function targetOf({
  url: givenUrl = process.env.FORGE_URL,
  key: givenKey = process.env.FORGE_API_KEY,
  agent,
}: ClientOptions): Target {
  const [url, key = ''] = [baseUrlOf(givenUrl ?? ''), givenKey?.trim()];
  if (!url)
    throw new ForgeClientError('BAD_SETUP', 'Give `url`, or set FORGE_URL, as in http://127.0.0.1:4700.');
  if (!key)
    throw new ForgeClientError(
      'BAD_SETUP',
      'Give `key`, or set FORGE_API_KEY. `forge keys create` makes one.',
    );
  if (!isKey(key))
    throw new ForgeClientError('BAD_SETUP', 'The key holds a space or a character that no key has.');
  return {
    url,
    key,
    agent: agent as Agent | undefined,
    ifUnreachable: 'Check the address, and that Forge is running.',
    ifKeyRefused: 'It is mistyped, revoked, or belongs to another installation.',
  };
}
