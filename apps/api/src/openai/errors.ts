import { ForgeError } from '@forge/domain';
import type { Logger } from '@forge/host';
import { explainStorage } from '@forge/services';
import type { Response } from 'express';
import { formatError } from '../graphql/errors';
import { STATUS } from '../http/error-filter';

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  429: 'rate_limit_error',
};
const CODES: Record<string, string> = { UNAUTHENTICATED: 'invalid_api_key', NOT_FOUND: 'model_not_found' };

/** OpenAI's shape. */
export interface ErrorBody {
  message: string;
  type: string;
  code: string;
  param: unknown;
}

/**
 * A run was accepted, and there is no answer to give. A client that asked again would start a second one, so this is
 * a 400 and an `invalid_request_error`: LangChain repeats even a 422, and the AI SDK a stream's error of another type.
 */
export class NotAnswered extends Error {
  readonly body: ErrorBody;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.body = { message, type: 'invalid_request_error', code, param: null };
  }
}

/** Whatever goes wrong once a run may exist. */
export function afterAcceptance(thrown: unknown, log: Logger): NotAnswered {
  if (thrown instanceof NotAnswered) return thrown;
  return new NotAnswered({
    code: 'outcome_unknown',
    message: `The run may be under way, so look for it before you ask again. ${formatError(thrown, log).message}`,
  });
}

function describe(thrown: unknown, log: Logger): { status: number; error: ErrorBody } {
  if (thrown instanceof NotAnswered) return { status: 400, error: thrown.body };
  if (!(thrown instanceof ForgeError)) {
    const { message } = formatError(thrown, log);
    return { status: 500, error: { message, type: 'server_error', code: 'internal', param: null } };
  }
  const { code, message, details } = thrown;
  const status = STATUS[code];
  const type = TYPES[status] ?? (status >= 500 ? 'server_error' : 'invalid_request_error');
  return {
    status,
    error: { message, type, code: CODES[code] ?? code.toLowerCase(), param: details?.field || null },
  };
}

export function sendError(response: Response, thrown: unknown, log: Logger): void {
  const { status, error } = describe(explainStorage(thrown), log);
  if (status < 500) response.set('X-Should-Retry', 'false');
  response.status(status).json({ error });
}
