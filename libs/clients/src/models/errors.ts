import {
  cutText,
  formatLimit,
  isJsonObject,
  type Json,
  type JsonObject,
  LIMITS,
  parseJsonText,
  toText,
} from '@forge/domain';
import { parseRetryAfter } from '../network';

const MAX_RETRY_AFTER_MS = 60_000;
const CONTEXT_EXCEEDED =
  /context[_ ](length|window|size)|prompt is too long|input is too long|input token count|reduce the length/i;

interface Traits {
  transient?: boolean;
  refused?: boolean;
  retryAfterMs?: number;
  contextExceeded?: boolean;
}

export class ModelError extends Error {
  override readonly name = 'ModelError';
  /** The same call may succeed later. */
  readonly transient: boolean;
  /** The provider answered with an error status or was never reached, so it generated nothing. */
  readonly refused: boolean;
  readonly retryAfterMs?: number;
  readonly contextExceeded: boolean;

  constructor(message: string, traits: Traits = {}) {
    super(message);
    this.transient = traits.transient ?? false;
    this.refused = traits.refused ?? false;
    this.retryAfterMs = traits.retryAfterMs;
    this.contextExceeded = traits.contextExceeded ?? false;
  }
}

export function replyTooLarge(): ModelError {
  return new ModelError(`The model's reply is larger than the limit of ${formatLimit(LIMITS.valueBytes)}`);
}

/** Providers nest an error in `error`, and Gemini puts that in a list. */
function detailsOf(body: Json | undefined): JsonObject {
  const outer = Array.isArray(body) ? body[0] : body;
  const inner = isJsonObject(outer) ? (outer.error ?? outer) : outer;
  return isJsonObject(inner) ? inner : { message: inner ?? '' };
}

/** `advice` is the provider's `x-should-retry`, which outweighs the status but not a lack of credit. */
function classify(
  details: JsonObject,
  status: number,
  advice?: string | null,
): { reason: string; traits: Traits } {
  const reason = toText(details.message ?? details.detail ?? details);
  const outOfQuota = [details.code, details.type].includes('insufficient_quota');
  const contextExceeded = status !== 429 && CONTEXT_EXCEEDED.test(`${toText(details.code ?? '')} ${reason}`);
  const passing = advice ? advice === 'true' : [408, 409, 429].includes(status) || status >= 500;
  return { reason, traits: { transient: passing && !outOfQuota && !contextExceeded, contextExceeded } };
}

function retryAfterMs(headers: Headers): number | undefined {
  const wait = [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    parseRetryAfter(headers.get('retry-after')),
  ].find((ms) => !Number.isNaN(ms));
  return wait === undefined ? undefined : Math.min(Math.max(0, Math.ceil(wait)), MAX_RETRY_AFTER_MS);
}

/** The gist of a body that is not JSON, such as a proxy's error page. */
export function gistOf(body: string): string {
  const title = /<title>([^<]*)/i.exec(body)?.[1];
  return title ?? (body.trimStart().startsWith('<') ? 'a web page' : cutText(body.trim(), 2000));
}

export function statusError({ status, headers }: Response, body: string): ModelError {
  const details = detailsOf(parseJsonText(body) ?? gistOf(body));
  const { reason, traits } = classify(details, status, headers.get('x-should-retry'));
  return new ModelError(`The model provider answered ${status}${reason && `: ${reason}`}`, {
    ...traits,
    refused: true,
    retryAfterMs: retryAfterMs(headers),
  });
}

/** An error that came after a success status, in the body or part-way through the stream. */
export function reportedError(body: Json): ModelError {
  const details = detailsOf(body);
  const code = Number(details.code);
  const status = code >= 400 && code < 600 ? code : details.type === 'invalid_request_error' ? 400 : 500;
  const { reason, traits } = classify(details, status);
  return new ModelError(`The model provider reported an error: ${reason}`, traits);
}
