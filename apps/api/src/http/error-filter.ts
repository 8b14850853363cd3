import { type ErrorCode, ForgeError } from '@forge/domain';
import type { Logger } from '@forge/host';
import { explainStorage } from '@forge/services';
import {
  type ArgumentsHost,
  Catch,
  type ExceptionFilter,
  HttpException,
  NotFoundException,
} from '@nestjs/common';
import type { Request, Response } from 'express';
import { formatError } from '../graphql/errors';
import { isConsoleRoute, sendConsole } from './console';

export const STATUS: Record<ErrorCode, number> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  BAD_INPUT: 400,
  INVALID_DEFINITION: 422,
  CONFLICT: 409,
  IN_USE: 409,
  GONE: 410,
  UNAVAILABLE: 503,
  ALREADY_DECIDED: 409,
  CONFIRMATION_REQUIRED: 409,
  WRONG_METHOD: 405,
  TOO_LARGE: 413,
  RATE_LIMITED: 429,
};

/** Answers what fails outside GraphQL in GraphQL's form, and gives the console the paths that nothing else took. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    if (host.getType() !== 'http') throw thrown;
    const response = host.switchToHttp().getResponse<Response>();
    if (thrown instanceof NotFoundException && isConsoleRoute(host.switchToHttp().getRequest<Request>())) {
      return void sendConsole(response);
    }
    const error = thrown instanceof HttpException ? fromNest(thrown) : explainStorage(thrown);
    if (response.headersSent) return void response.destroy();
    const retryAfter = error instanceof ForgeError && error.details?.retryAfterSeconds;
    if (typeof retryAfter === 'number') response.set('Retry-After', String(retryAfter));
    response.status(error instanceof ForgeError ? STATUS[error.code] : 500);
    response.json({ errors: [formatError(error, this.log)] });
  }
}

function fromNest(error: HttpException): Error {
  if (error.getStatus() >= 500) return error;
  return new ForgeError(error instanceof NotFoundException ? 'NOT_FOUND' : 'BAD_INPUT', error.message);
}
