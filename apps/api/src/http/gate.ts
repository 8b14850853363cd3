import { ForgeError, formatLimit, LIMITS } from '@forge/domain';
import type { Platform } from '@forge/services';
import { json, type Request, type RequestHandler, type Response } from 'express';
import { openRequest } from './credentials';

const readLarge = json({ limit: LIMITS.requestBytes });
const readSmall = json({ limit: LIMITS.smallRequestBytes });

/** Authenticates before reading the body, so that only someone known can make the server hold a large one. */
export function graphqlGate(platform: Platform): RequestHandler {
  return async (message, response, next) => {
    const request = await openRequest(platform, message, { response });
    const known = request.caller.identity !== null;
    response.locals.request = request;
    response.setHeader('Cache-Control', 'no-store');
    await readJson(message, response, known);
    next();
  };
}

/** Into `message.body`. Only a `known` caller may send a large one. */
export function readJson(message: Request, response: Response, known: boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    const read = known ? readLarge : readSmall;
    read(message, response, (error?: unknown) => (error ? reject(refusal(error, known)) : resolve()));
  });
}

function refusal(error: unknown, known: boolean): ForgeError {
  if (!(error instanceof Error && 'type' in error && error.type === 'entity.too.large')) {
    return new ForgeError('BAD_INPUT', 'The request body is not JSON in UTF-8.');
  }
  return new ForgeError(
    'TOO_LARGE',
    known
      ? `A request may be at most ${formatLimit(LIMITS.requestBytes)}.`
      : `Without a session or a valid API key, a request may be at most ${formatLimit(LIMITS.smallRequestBytes)}.`,
  );
}
