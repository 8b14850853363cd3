import { type Failure, ForgeError } from '@forge/domain';
import type { Logger } from '@forge/host';
import type { Response } from 'express';
import { formatError } from '../graphql/errors';
import { STATUS } from '../http/error-filter';

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  429: 'rate_limit_error',
};
const CODES: Record<string, string> = { UNAUTHENTICATED: 'invalid_api_key', NOT_FOUND: 'model_not_found' };

/** The run was accepted, and did not succeed. */
export class RunFailed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

function describe(
  thrown: unknown,
  log: Logger,
): { status: number; message: string; code: string; param: unknown } {
  if (thrown instanceof RunFailed) return { status: 500, ...thrown.failure, param: null };
  if (!(thrown instanceof ForgeError))
    return { status: 500, message: formatError(thrown, log).message, code: 'internal', param: null };
  const { code, message, details } = thrown;
  return {
    status: STATUS[code],
    message,
    code: CODES[code] ?? code.toLowerCase(),
    param: details?.field || null,
  };
}

/** In OpenAI's shape: as the reply or, once a stream has begun, as its last event. */
export function sendError(response: Response, thrown: unknown, log: Logger): void {
  const { status, ...error } = describe(thrown, log);
  const body = {
    error: { ...error, type: TYPES[status] ?? (status >= 500 ? 'server_error' : 'invalid_request_error') },
  };
  if (response.headersSent) return void response.end(`data: ${JSON.stringify(body)}\n\n`);
  // OpenAI's clients ask again after a 409 or a 500, which would do the run's side effects twice.
  response.set('X-Should-Retry', 'false').status(status).json(body);
}
