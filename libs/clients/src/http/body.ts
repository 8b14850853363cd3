import { MIMEType } from 'node:util';
import { firstLine } from '@forge/domain';
import type { HttpResponse } from './exchange';

const GIST_LENGTH = 500;

/** Without its parameters, in lower case. Text, if the reply names none. */
export function mediaTypeOf({ headers }: HttpResponse): string {
  return headers['content-type']?.split(';')[0]?.trim().toLowerCase() || 'text/plain';
}

export function isTextType(mediaType: string): boolean {
  return /^text\/|[/+-](json|ndjson|xml|yaml|javascript|urlencoded)$/.test(mediaType);
}

export function textOfBody({ headers, body }: HttpResponse): string {
  try {
    return new TextDecoder(
      new MIMEType(headers['content-type'] ?? '').params.get('charset') ?? 'utf-8',
    ).decode(body);
  } catch {
    // The header is absent or malformed, or names no encoding that exists.
    return new TextDecoder().decode(body);
  }
}

export function gistOfBody(reply: HttpResponse, redact: (text: string) => string = String): string {
  return isTextType(mediaTypeOf(reply)) ? firstLine(redact(textOfBody(reply)), GIST_LENGTH) : '';
}
