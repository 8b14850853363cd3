import type { ErrorCode, JsonObject } from '@forge/domain/wire';

export type ClientErrorCode =
  | ErrorCode
  /** A fault in Forge. Its log has the rest, under `details.errorId`. */
  | 'INTERNAL'
  /** No answer came from Forge. If one came from something else, `details.httpStatus` has its status. */
  | 'UNREACHABLE'
  /** The client has no address or key that it can use. */
  | 'BAD_SETUP'
  /** From `output`. `details` has the run's `runId`, `status` and `errorCode`. */
  | 'RUN_NOT_SUCCEEDED';

export class ForgeClientError extends Error {
  override readonly name: string = 'ForgeClientError';
  readonly code: ClientErrorCode;
  readonly details: JsonObject | undefined;
  /** The request asked for a change, and Forge may have made it. */
  readonly mayBeDone: boolean;

  constructor(
    code: ClientErrorCode,
    message: string,
    { details, mayBeDone = false }: { details?: JsonObject; mayBeDone?: boolean } = {},
  ) {
    super(message);
    this.code = code;
    this.details = details;
    this.mayBeDone = mayBeDone;
  }
}
