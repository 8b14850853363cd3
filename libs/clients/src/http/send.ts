import { isSafeMethod, LIMITS, messageOf, parseHttpUrl } from '@forge/domain';
import { LONGEST_TIMER_MS } from '../limits';
import { NoAnswer } from '../network';
import { gistOfBody } from './body';
import { exchange, type Hop, type HttpResponse, RequestRefused } from './exchange';
import { waitBeforeResend } from './statuses';

const DEFAULT_HEADERS = { 'user-agent': 'Forge', accept: '*/*', 'accept-encoding': 'gzip, br' };
/** Any other header may be a credential, so it stays with the origin that it was written for. */
const FOR_ANY_ORIGIN = /^(accept(-\w+)?|user-agent|content-type|idempotency-key)$/;

export interface HttpCall extends Hop {
  /** The private hosts that it may reach. */
  allowed: string[];
  signal: AbortSignal;
  timeoutMs: number;
  /** Statuses that are given back, whatever they would otherwise mean. */
  accept?: number[];
  /** Gives a hop the secrets that may go to its host, and takes out those that may not. None may be `exposed`. */
  withSecrets?: (hop: Hop, exposed: boolean) => Hop;
  /** Applied to a body before it is cut for a message. */
  redact?: (text: string) => string;
}

/**
 * Sends a request that a user typed or a model chose, and follows its redirects under the same rules.
 * Header names are in lower case. Throws NoAnswer, also for a 429, a 503 or a failure after the server has acted, or RequestRefused.
 */
export async function sendHttp(call: HttpCall): Promise<HttpResponse> {
  const signal = AbortSignal.any([
    call.signal,
    AbortSignal.timeout(Math.min(call.timeoutMs, LONGEST_TIMER_MS)),
  ]);
  let hop: Hop = { ...call, headers: { ...DEFAULT_HEADERS, ...call.headers } };

  for (let redirects = 0; ; redirects++) {
    // A redirect that turned the request into a GET has shown that the server acted on it.
    const acted = hop.method !== call.method;
    const downgraded = call.url.protocol === 'https:' && hop.url.protocol === 'http:';
    const reply = await exchange(call.withSecrets?.(hop, downgraded) ?? hop, call.allowed, signal).catch(
      (error: unknown) => {
        throw acted && error instanceof NoAnswer ? new NoAnswer(error.message, true) : error;
      },
    );

    const {
      status,
      headers: { location, 'retry-after': retryAfter },
    } = reply;
    if (status >= 400 && !acted && call.accept?.includes(status)) return reply;
    const waitMs = waitBeforeResend(status, retryAfter);
    if (waitMs !== undefined || status === 503 || (acted && status >= 400))
      throw new NoAnswer(describeFailure(reply, call.redact), acted || waitMs === undefined, waitMs);
    if (!location || ![301, 302, 303, 307, 308].includes(status)) return reply;
    if (redirects === LIMITS.httpRedirects)
      throw new RequestRefused(`It was redirected more than ${redirects} times.`);
    hop = redirected(hop, status, location);
  }
}

/** The status and the start of the body. */
export function describeFailure(reply: HttpResponse, redact?: (text: string) => string): string {
  const gist = gistOfBody(reply, redact);
  return `It answered ${reply.status}${gist ? `: ${gist}` : '.'}`;
}

function redirected(from: Hop, status: number, location: string): Hop {
  let url: URL;
  try {
    url = parseHttpUrl(location, from.url);
  } catch (error) {
    throw new RequestRefused(`It was redirected, but: ${messageOf(error)}.`);
  }
  const toGet = !isSafeMethod(from.method) && (status === 303 || (status < 303 && from.method === 'POST'));
  const kept = Object.entries(from.headers).filter(
    ([name]) =>
      (url.origin === from.url.origin || FOR_ANY_ORIGIN.test(name)) && !(toGet && name === 'content-type'),
  );
  return {
    url,
    headers: Object.fromEntries(kept),
    method: toGet ? 'GET' : from.method,
    body: toGet ? undefined : from.body,
  };
}

/** For `withSecrets`, or a redirect to a login page would count as a delivery. */
export function requirePost(hop: Hop): Hop {
  if (hop.method === 'POST') return hop;
  throw new RequestRefused('It was redirected in a way that drops the post. Give its final address.');
}
