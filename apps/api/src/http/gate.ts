import type { Platform } from '@forge/services';
import type { RequestHandler } from 'express';
import { readJson } from './body';
import { openRequest } from './credentials';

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
