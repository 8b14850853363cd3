import { cutText, messageOf } from '@forge/domain';
import { Agent, fetch, type RequestInit as UndiciInit } from 'undici';
import { isProxied, NotPassedOn, poolFor } from './http/agents';
import { RequestRefused, requireReachable } from './http/rules';

export { RequestRefused };

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

function fetchWith(options: Agent.Options, allowed?: string[]): Fetch {
  const patient = { headersTimeout: 0, bodyTimeout: 0, ...options };
  const dispatcher = new Agent({ factory: (origin) => poolFor(new URL(origin), patient, allowed) });
  return (url, init) => fetch(url, { ...(init as UndiciInit), dispatcher });
}

/** A fetch whose caller keeps the time. Node's own gives up after five minutes of silence, and knows no proxy. */
export function patientFetch(options: Agent.Options): Fetch {
  return fetchWith(options);
}

const guardedFetches = new Map<string, Fetch>();

/**
 * A patient fetch under the rules for outgoing requests, which rejects with RequestRefused where they forbid it.
 * It hands back a redirect without following it. Calls with equal arguments share their connections.
 */
export function guardedFetch(allowed: string[], options: Agent.Options): Fetch {
  const key = JSON.stringify([allowed, options]);
  const send = guardedFetches.get(key) ?? fetchWith(options, allowed);
  guardedFetches.set(key, send);
  return async (address, init) => {
    const url = new URL(address);
    if (isProxied(url)) await requireReachable(url, allowed);
    return send(url, { ...init, redirect: 'manual' }).catch((error: Error) => {
      throw error.cause instanceof RequestRefused ? error.cause : error;
    });
  };
}

/** A request got no answer, or was told to come back later. */
export class NoAnswer extends Error {
  /** @param sent False only when it certainly had no effect, so that sending it again is safe. */
  constructor(
    message: string,
    readonly sent: boolean,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** A Retry-After header, in seconds or as a date. NaN if it is neither. */
export function parseRetryAfter(header: string | null | undefined): number {
  const text = header ?? '';
  return Math.max(0, /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now());
}

interface Cause {
  message?: string;
  code?: unknown;
  syscall?: string;
  cause?: Cause;
  errors?: Cause[];
}

function rootCause(error: unknown): Cause {
  const { cause, errors } = (error ?? {}) as Cause;
  const inner = cause ?? errors?.[0];
  return inner ? rootCause(inner) : (error ?? {});
}

/** Whether a request failed while connecting, and so certainly before any of it was sent. */
export function neverConnected(error: unknown): boolean {
  const cause = rootCause(error);
  const { code, syscall, message } = cause;
  if (cause instanceof NotPassedOn || message === 'Proxy Authentication Required (407)') return true;
  if (syscall === 'connect' || syscall === 'getaddrinfo') return true;
  return (
    typeof code === 'string' && /^UND_ERR_CONNECT_TIMEOUT$|CERT|^UNABLE_TO_VERIFY|WRONG_VERSION/.test(code)
  );
}

export function exceededSize(error: unknown): boolean {
  return rootCause(error).code === 'UND_ERR_RES_EXCEEDED_MAX_SIZE';
}

/** What lies under "fetch failed". */
export function reasonOf(error: unknown): string {
  return rootCause(error).message || messageOf(error);
}

/** A message short enough to show, without the credentials that a server may have quoted back. */
export function redacted(message: string, credentials: (string | undefined)[]): string {
  const hidden = credentials
    .flatMap((credential) => credential?.trim().replace(/^(Bearer|Basic) /i, '') ?? [])
    .filter((credential) => credential.length >= 4)
    .reduce((text, credential) => text.replaceAll(credential, '[redacted]'), message);
  return cutText(hidden, 2500).toWellFormed();
}
