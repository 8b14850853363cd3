export type ErrorCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'BAD_INPUT'
  | 'INVALID_DEFINITION'
  | 'CONFLICT'
  | 'IN_USE'
  | 'GONE'
  | 'UNAVAILABLE'
  | 'ALREADY_DECIDED'
  | 'CONFIRMATION_REQUIRED'
  | 'WRONG_METHOD'
  | 'TOO_LARGE'
  | 'RATE_LIMITED';

/** A refusal whose message and details are safe to show to the caller. */
export class ForgeError extends Error {
  override readonly name = 'ForgeError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details?: Record<string, unknown>,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
