import { cutText, messageOf } from '@forge/domain';
import { Agent, type Dispatcher, fetch, interceptors, type RequestInit as UndiciInit } from 'undici';
import { isProxied, NotPassedOn, poolFor } from './http/agents';
import { RequestRefused, requireReachable } from './http/rules';

export { RequestRefused };

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

function patientAgent(options: Agent.Options, allowed?: string[]): Dispatcher {
  const patient = { headersTimeout: 0, bodyTimeout: 0, ...options };
  return new Agent({ factory: (origin) => poolFor(new URL(origin), patient, allowed) });
}

/**
 * A fetch whose caller keeps the time. Node's own gives up after five minutes of silence, and knows no proxy. With
 * `allowed` it keeps to the rules for outgoing requests, and hands back a redirect without following it.
 */
export function patientFetch(options: Agent.Options, allowed?: string[]): Fetch {
  const dispatcher = patientAgent(options, allowed);
  return async (url, init) => {
    if (allowed && isProxied(new URL(url))) await requireReachable(new URL(url), allowed);
    return fetch(url, { ...(init as UndiciInit), ...(allowed && { redirect: 'manual' }), dispatcher });
  };
}

type Requester = (
  url: URL,
  init: { method: string; headers?: Record<string, string>; body?: string; signal?: AbortSignal },
) => Promise<Dispatcher.ResponseData>;

const MOST_REDIRECTS = 20;
const dispatchers = new Map<string, Dispatcher>();

/**
 * As patient, with Node's streams, which cost a fraction of the web's. With `allowed` it keeps to the rules for outgoing
 * requests: it rejects with RequestRefused where they forbid one, and hands back a redirect without following it.
 * Calls with equal arguments share their connections.
 */
export function patientRequester(options: Agent.Options, allowed?: string[]): Requester {
  const key = JSON.stringify([allowed, options]);
  const dispatcher =
    dispatchers.get(key) ??
    (allowed
      ? patientAgent(options, allowed)
      : patientAgent(options).compose(interceptors.redirect({ maxRedirections: MOST_REDIRECTS })));
  dispatchers.set(key, dispatcher);
  return async (url, init) => {
    if (allowed && isProxied(url)) await requireReachable(url, allowed);
    return dispatcher.request({ ...init, origin: url.origin, path: url.pathname + url.search });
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
  if (cause instanceof RequestRefused) return true;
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
