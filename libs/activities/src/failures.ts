import { McpFailure, ModelError } from '@forge/clients';
import {
  cutText,
  type Failure,
  type FailureCode,
  type Fault,
  ForgeError,
  type Json,
  ValueError,
} from '@forge/domain';
import { NoApprovers } from '@forge/services';

const MESSAGE_LENGTH = 4000;

export function failureOf(code: FailureCode, message: string): Failure {
  return { code, message: cutText(message, MESSAGE_LENGTH) };
}

/** Fails an attempt. The workflow decides, by the fault, whether there is another. */
export class StepFailure extends Error {
  readonly failure: Failure;

  constructor(
    code: FailureCode,
    message: string,
    readonly fault: Fault = 'final',
    readonly retryAfterMs?: number,
  ) {
    super(message);
    this.failure = failureOf(code, message);
  }
}

/** Fails the run outright: no retry or `onError` could mend it. */
export class RunFailure extends StepFailure {}

/** A wait ran out, and its step names where to go from there. */
export class Detour extends Error {
  constructor(
    readonly failure: Failure,
    readonly to: string,
  ) {
    super(failure.message);
  }
}

/** A person said no, or nobody said yes in time. */
export class Rejection extends Error {
  constructor(
    readonly failure: Failure,
    readonly output?: Json,
  ) {
    super(failure.message);
  }
}

/** What an expected error means for a step. Undefined for any other. */
export function asStepFailure(error: unknown): StepFailure | undefined {
  if (error instanceof StepFailure) return error;
  if (error instanceof ValueError) return new StepFailure('bad_value', error.message);
  if (error instanceof NoApprovers) return new StepFailure('no_approvers', error.message);
  if (error instanceof McpFailure) return new StepFailure('tool_error', error.message, 'passing');
  if (error instanceof ModelError) {
    return new StepFailure(
      'model_error',
      error.message,
      error.transient ? 'passing' : 'final',
      error.retryAfterMs,
    );
  }
  if (error instanceof ForgeError) {
    return new StepFailure(error.code === 'BAD_INPUT' ? 'bad_value' : 'not_allowed', error.message);
  }
  return undefined;
}

export const UNEXPLAINED = "Forge could not go on. The worker's log has the cause.";
