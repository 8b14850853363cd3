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
import type { ReplySoFar } from './types';

const MAX_RETRY_AFTER_MS = 5 * 60_000;
const TOO_LONG =
  /context[_ ](length|window|size|limit)|maximum (prompt|model) length|tokens \+ .?max_new_tokens|prompt is too long|input is too long|too large to process|input token count|reduce the length|request.too.large/i;
const NO_CREDIT =
  /insufficient_quota|billing_(hard_limit|error|not_active)|credit balance|spend.limit|API usage limits/i;

/**
 * - `unavailable`: the provider is down or throttles, and said nothing of a reply.
 * - `brokenOff`: the reply began, and its stream then broke.
 * - `cut`, `empty`, `unknownEnd`: the model ended a reply that is not whole.
 * - `tooLong`: the prompt does not fit.
 * - `noCredit`, `rejected`: the same call would fail again.
 */
export type ModelFault =
  'unavailable' | 'brokenOff' | 'cut' | 'empty' | 'unknownEnd' | 'tooLong' | 'noCredit' | 'rejected';

interface Details {
  /** The provider was never reached, or gave an error before any of a reply, so it generated nothing. */
  refused?: boolean;
  retryAfterMs?: number;
  /** The provider's own error: its status, and its code, parameter and message in one text. */
  answer?: { status: number; text: string };
  partial?: ReplySoFar;
}

export class ModelError extends Error {
  override readonly name = 'ModelError';

  constructor(
    readonly fault: ModelFault,
    message: string,
    readonly details: Details = {},
  ) {
    super(message);
  }

  /** The same call may succeed later. */
  get transient(): boolean {
    return this.fault === 'unavailable' || this.fault === 'brokenOff';
  }

  reworded(message: string): ModelError {
    return new ModelError(this.fault, message, this.details);
  }
}

export function replyTooLarge(): ModelError {
  return new ModelError(
    'rejected',
    `The model's reply is larger than the limit of ${formatLimit(LIMITS.valueBytes)}`,
  );
}

/** Providers nest an error in `error`, and Gemini puts that in a list. */
function errorIn(body: Json | undefined): JsonObject {
  const outer = Array.isArray(body) ? body[0] : body;
  const inner = isJsonObject(outer) ? (outer.error ?? outer) : outer;
  return isJsonObject(inner) ? inner : { message: inner ?? '' };
}

/** `shouldRetry` is the provider's `x-should-retry`, which outweighs the status but not a lack of credit. */
function classify(
  error: JsonObject,
  status: number,
  shouldRetry?: string | null,
): Required<Pick<Details, 'answer'>> & { fault: ModelFault; reason: string } {
  const reason = toText(error.message ?? error.detail ?? error);
  const named = [error.type, error.code, error.param, error.details].flatMap((part) =>
    part ? toText(part) : [],
  );
  const answer = { status, text: [...named, reason].join(' ') };
  const passes = shouldRetry
    ? shouldRetry === 'true'
    : [408, 409, 429].includes(status) || (status >= 500 && status !== 501);
  // A 429 that speaks of length is a rate limit, unless the request alone is more than a minute allows.
  const isTooLong = status === 429 ? /request too large/i.test(reason) : TOO_LONG.test(answer.text);
  if (status === 402 || NO_CREDIT.test(answer.text)) return { fault: 'noCredit', reason, answer };
  return { fault: isTooLong ? 'tooLong' : passes ? 'unavailable' : 'rejected', reason, answer };
}

type HeaderOf = (name: string) => string | undefined;

function retryAfterMs(header: HeaderOf): number | undefined {
  const wait = [parseFloat(header('retry-after-ms') ?? ''), parseRetryAfter(header('retry-after'))].find(
    (ms) => !Number.isNaN(ms),
  );
  return wait === undefined ? undefined : Math.min(Math.max(0, Math.ceil(wait)), MAX_RETRY_AFTER_MS);
}

/** The gist of a body that is not JSON, such as a proxy's error page. */
function gistOf(body: string): string {
  const title = /<title>([^<]*)/i.exec(body)?.[1];
  return title ?? (body.trimStart().startsWith('<') ? 'a web page' : cutText(body.trim(), 2000));
}

export function statusError(status: number, header: HeaderOf, body: string): ModelError {
  const error = errorIn(parseJsonText(body) ?? gistOf(body));
  const { fault, reason, answer } = classify(error, status, header('x-should-retry'));
  return new ModelError(fault, `The model provider answered ${status}${reason && `: ${reason}`}`, {
    refused: true,
    retryAfterMs: retryAfterMs(header),
    answer,
  });
}

/** An error that came after a success status, in the body or part-way through the stream. */
export function reportedError(body: Json): ModelError {
  const error = errorIn(body);
  const code = Number(error.code);
  const isInvalid = [error.type, error.code].some((name) =>
    /^invalid_|_policy|^model_not_found/.test(toText(name ?? '')),
  );
  const { fault, reason, answer } = classify(error, code >= 400 && code < 600 ? code : isInvalid ? 400 : 500);
  return new ModelError(fault, `The model provider reported an error: ${reason}`, { answer });
}

/** For a success status with something else than the API's reply, as from a web site. */
export function notTheApi(wanted: string, body: string): ModelError {
  return new ModelError(
    body === '' ? 'unavailable' : 'rejected',
    `The model provider did not answer with ${wanted}, so check its base URL. It sent: ${gistOf(body).slice(0, 200) || 'nothing'}`,
  );
}
