import type { Response } from 'express';

/** Aborts when the client has gone or has had its answer, or with `stopping`. */
export function closing(response: Response, stopping?: AbortSignal): AbortSignal {
  const left = new AbortController();
  stopping?.addEventListener('abort', () => left.abort(), { signal: left.signal });
  if (response.destroyed || stopping?.aborted) left.abort();
  response.once('close', () => left.abort());
  return left.signal;
}

/** Sends the headers at once, and asks a proxy to pass each piece on as it comes. */
export function beginStream(response: Response, type: string): void {
  response.set({
    'Content-Type': `${type}; charset=utf-8`,
    'Cache-Control': 'no-store, no-transform',
    'X-Accel-Buffering': 'no',
  });
  response.flushHeaders();
}
