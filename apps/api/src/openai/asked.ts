import type { CompletionRequest } from '@forge/services';
import type { Answering } from './answer';
import type { ErrorBody } from './errors';

/** A request in one of OpenAI's two formats, with the means to reply to it in that format. */
export interface Asked {
  request: Omit<CompletionRequest, 'idempotencyKey'>;
  reply(answering: Answering): Promise<void>;
  /** Ends a stream that has begun. */
  breakOff(answering: Answering, error: ErrorBody): void;
}
