import { childOf, type Json } from '../values/json';
import type { DefinitionKind } from './kinds';

/** Stands where a workflow's name goes in a request to publish. No definition can take it, as it has a space. */
export const PUBLISH_REQUEST = 'Publish request';

/** What its requester is told once the run of a request, which has this input, has ended. */
export function outcomeOfRequest(input: Json, status: string): string {
  const subject = childOf(input, 'subject') as string;
  const outcome = { succeeded: 'was approved', rejected: 'was rejected', cancelled: 'was withdrawn' }[status];
  return `Your request to publish ${subject} ${outcome ?? 'failed'}`;
}

/** The console's page that reviews and publishes it. */
export function pathOfReview({ kind, name }: { kind: DefinitionKind; name: string }): string {
  return `/review/${kind}/${name}`;
}
