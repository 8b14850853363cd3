import { charsetOf, decodeText, firstLine } from '@forge/domain';
import type { HttpResponse } from './exchange';

const GIST_LENGTH = 500;

/** Without its parameters, in lower case. Text, if the reply names none. */
export function mediaTypeOf({ headers }: HttpResponse): string {
  return headers['content-type']?.split(';')[0]?.trim().toLowerCase() || 'text/plain';
}

function isTextType(mediaType: string): boolean {
  return /^text\/|[/+-](json|ndjson|xml|yaml|javascript|urlencoded)$/.test(mediaType);
}

/** Undefined unless its type is one of text, and its bytes are in the charset that it declares, else UTF-8. */
export function textOfBody(reply: HttpResponse): string | undefined {
  if (!isTextType(mediaTypeOf(reply))) return undefined;
  try {
    return decodeText(reply.body, charsetOf(reply.headers['content-type']));
  } catch {
    return undefined;
  }
}

export function gistOfBody(reply: HttpResponse, redact: (text: string) => string = String): string {
  return firstLine(redact(textOfBody(reply) ?? ''), GIST_LENGTH);
}
