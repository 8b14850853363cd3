import { describeFailure, type HttpResponse, NoAnswer } from '@forge/clients';
import type { Redactor } from '@forge/domain';
import type { Call } from '@forge/services';
import { failureOf } from '../failures';
import type { Answer } from './sender';

/**
 * What a status from 400 up means for a call. With a 500 the server says that it failed, though perhaps after it acted.
 * A higher one can come from a proxy, which does not know, so for a side effect it counts as no answer.
 */
export function answerOfFailingStatus(
  { name, repeatable }: Pick<Call, 'name' | 'repeatable'>,
  reply: HttpResponse,
  redact: Redactor,
): Answer {
  const { status } = reply;
  const why = describeFailure(reply, (text) => redact.text(text));
  if (status > 500 && !repeatable) throw new NoAnswer(why, true);
  const code = status === 502 || status === 504 ? 'gateway_error' : 'http_error';
  return { failure: failureOf(code, `${name}: ${why}`), inDoubt: status >= 500 };
}
