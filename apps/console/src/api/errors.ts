import { CombinedGraphQLErrors, ServerError, ServerParseError } from '@apollo/client';
import { type ErrorCode, ForgeError, messageOf } from '@forge/domain';
import type { GraphQLFormattedError } from 'graphql';

export interface ApiError {
  code: ErrorCode | 'INTERNAL' | 'UNREACHABLE';
  message: string;
  details: Record<string, unknown>;
}

export class Unreachable extends Error {
  override readonly message = 'Check your connection, and that Forge is running.';
}

/** A mutation left, and no answer came back. */
export class Unanswered extends Error {
  override readonly message =
    'No answer came, so this may have been done all the same. Trying again does nothing twice.';
}

/** Whatever was thrown, as a code and a message for a person. */
export function readError(error: unknown): ApiError {
  const first = firstError(error);
  if (first) {
    const { code = 'INTERNAL', details = {} } = (first.extensions ?? {}) as Partial<ApiError>;
    return { code, message: first.message, details };
  }
  if (error instanceof ForgeError) {
    return { code: error.code, message: error.message, details: error.details ?? {} };
  }
  if (error instanceof Unreachable || error instanceof Unanswered)
    return { code: 'UNREACHABLE', message: error.message, details: {} };
  if (ServerParseError.is(error))
    return { code: 'UNREACHABLE', message: 'Its answer did not arrive whole.', details: {} };
  if (ServerError.is(error)) {
    return { code: 'UNREACHABLE', message: `The server answered HTTP ${error.statusCode}.`, details: {} };
  }
  return { code: 'INTERNAL', message: messageOf(error), details: {} };
}

function firstError(error: unknown): GraphQLFormattedError | undefined {
  if (CombinedGraphQLErrors.is(error)) return error.errors[0];
  if (!ServerError.is(error)) return undefined;
  try {
    return (JSON.parse(error.bodyText) as { errors?: GraphQLFormattedError[] }).errors?.[0];
  } catch {
    // A proxy's error page.
    return undefined;
  }
}
