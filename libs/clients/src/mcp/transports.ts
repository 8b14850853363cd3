import { AsyncLocalStorage } from 'node:async_hooks';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { waitBeforeResend } from '../http/statuses';
import { MAX_MESSAGE_BYTES } from '../limits';
import { type Fetch, patientFetch } from '../network';
import { withMaskedBody } from './exact-numbers';
import { StdioTransport } from './stdio';
import type { McpTarget } from './types';

/** Time for the SDK to parse the last event of a stream that has ended. */
const DRAIN_MS = 100;

/** One request that is waiting for its answer. */
export interface Exchange {
  /** Aborted once nobody waits any more. */
  over: AbortSignal;
  /** The server numbers its events, so a broken stream can be picked up without asking again. */
  resumable: boolean;
  /** The server answered that it is busy, and did nothing. */
  waitMs?: number;
  lose(reason: unknown): void;
}

/** Tells the transport's fetch which request it is serving. */
export const currentExchange = new AsyncLocalStorage<Exchange | undefined>();

/**
 * Each request has a socket of its own. A kept one can die unnoticed, and then nothing says whether the call
 * written to it was received.
 */
const fetchOnce = patientFetch({ pipelining: 0, maxResponseSize: MAX_MESSAGE_BYTES });

/** The SDK waits for ever on a stream that ends with no answer, so this reports it. */
const watchedFetch: Fetch = async (url, init) => {
  const exchange = currentExchange.getStore();
  if (!exchange) return fetchOnce(url, init);
  const resuming = init?.method === 'GET';
  const response = await fetchOnce(url, { ...init, signal: exchange.over }).catch((error: unknown) => {
    if (resuming) exchange.lose(error);
    throw error;
  });
  if (!resuming) exchange.waitMs = waitBeforeResend(response.status, response.headers.get('retry-after'));
  if (resuming && response.status >= 400) exchange.lose('the stream could not be resumed');
  if (
    !response.ok ||
    !response.body ||
    !response.headers.get('content-type')?.includes('text/event-stream')
  ) {
    return response;
  }
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const ended = (reason: unknown): void => {
    setTimeout(() => exchange.resumable || exchange.lose(reason), DRAIN_MS).unref();
  };
  response.body.pipeTo(writable).then(() => ended('the stream ended'), ended);
  return new Response(readable, { status: response.status, headers: [...response.headers] });
};

export function openTransport(target: McpTarget): Transport {
  if (!('url' in target)) return new StdioTransport(target);
  const fetch: Fetch = (url, init) => watchedFetch(url, init).then(withMaskedBody);
  return new StreamableHTTPClientTransport(new URL(target.url), {
    requestInit: { headers: target.headers },
    fetch,
  });
}
