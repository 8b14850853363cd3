import { randomUUID } from 'node:crypto';
import { type ErrorCode, ForgeError, LIMITS, messageOf } from '@forge/domain';
import type { Logger } from '@forge/host';
import { explainStorage, isOutage } from '@forge/services';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';

/** What Postgres answers to a NUL in text, or to text that is not a uuid. */
const UNSTORABLE = new Set(['22021', '22P05', '22P02']);
const MESSAGE_LENGTH = 1000;
/** A deadlock passes too, but it is one request's, and its stack says where. */
const CONFLICT_OF_TRANSACTIONS = /^40...$/;
const OUTAGE_LOGGED_EVERY_MS = 60_000;

/** By log, its latest line about an outage. */
const outages = new WeakMap<Logger, { errorId: string; at: number }>();

/** The one form in which errors leave the API, over HTTP and the websocket alike. */
export function formatError(error: unknown, log: Logger): GraphQLFormattedError {
  const { path, locations } =
    error instanceof GraphQLError ? error : { path: undefined, locations: undefined };
  const cause = explainStorage(rootCause(error));
  const known = cause instanceof ForgeError ? cause : (fromRequest(error, cause) ?? fromPostgres(cause));
  if (known)
    return {
      message: known.message,
      path,
      locations,
      extensions: { code: known.code, details: known.details },
    };
  const errorId = logFailure(log, cause, path);
  const message = `Something went wrong in Forge. Its log has the details under ${errorId}.`;
  return { message, path, locations, extensions: { code: 'INTERNAL', details: { errorId } } };
}

/** Returns the id that the log has it under. An outage fails every request alike, so they share one short line. */
function logFailure(log: Logger, cause: unknown, path: GraphQLError['path']): string {
  const errorId = randomUUID();
  const { code = '' } = (cause ?? {}) as { code?: string };
  if (!isOutage(cause) || CONFLICT_OF_TRANSACTIONS.test(code)) {
    log.error({ err: cause, errorId, path }, 'A request failed');
    return errorId;
  }
  const logged = outages.get(log);
  if (logged && Date.now() - logged.at < OUTAGE_LOGGED_EVERY_MS) return logged.errorId;
  outages.set(log, { errorId, at: Date.now() });
  log.error({ errorId }, `Requests fail while Postgres is out of reach: ${messageOf(cause) || code}`);
  return errorId;
}

function rootCause(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? rootCause(error.originalError) : error;
}

/** An error with no path was raised before anything ran: the query or its variables are at fault. */
function fromRequest(error: unknown, cause: unknown): ForgeError | undefined {
  if (!(error instanceof GraphQLError) || !(cause instanceof GraphQLError) || error.path) return undefined;
  if (/Document contains more tha[nt] \d+ tokens/.test(error.message)) {
    return new ForgeError(
      'TOO_LARGE',
      `A query may have ${LIMITS.queryTokens} tokens. Pass large values as variables.`,
    );
  }
  const code: ErrorCode = cause.extensions.code === 'TOO_LARGE' ? 'TOO_LARGE' : 'BAD_INPUT';
  return new ForgeError(code, withoutValue(error, cause).slice(0, MESSAGE_LENGTH));
}

/** graphql-js quotes the whole of a bad variable, which may hold a password or a secret. */
function withoutValue(error: GraphQLError, cause: GraphQLError): string {
  const variable = /^Variable "\$\w+" got invalid value/.exec(error.message)?.[0];
  if (!variable) return error.message;
  const reason = cause === error ? error.message.slice(error.message.lastIndexOf('; ') + 2) : cause.message;
  const place = / at "[\w.[\]]+"(?=; $)/.exec(error.message.slice(0, -reason.length))?.[0] ?? '';
  return `${variable}${place}: ${reason.replace(/(cannot represent[^:]*):.*/s, '$1')}`;
}

function fromPostgres(cause: unknown): ForgeError | undefined {
  if (!(cause instanceof Error) || !('code' in cause) || !UNSTORABLE.has(String(cause.code)))
    return undefined;
  return new ForgeError('BAD_INPUT', 'An argument holds a NUL character or a malformed id.');
}
