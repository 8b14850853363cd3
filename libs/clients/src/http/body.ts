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

export function charsetOf({ headers }: HttpResponse): string | undefined {
  return /;\s*charset="?([\w.:-]+)/i.exec(headers['content-type'] ?? '')?.[1];
}

/** As UTF-8, if there is no such encoding. */
export function decodeText(bytes: Uint8Array, charset = 'utf-8'): string {
  try {
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, which has no euro sign or curly quotes.
    const decoder = new TextDecoder(charset);
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

export function textOfBody(reply: HttpResponse): string {
  return decodeText(reply.body, charsetOf(reply));
}

export function gistOfBody(reply: HttpResponse, redact: (text: string) => string = String): string {
  return isTextType(mediaTypeOf(reply)) ? firstLine(redact(textOfBody(reply)), GIST_LENGTH) : '';
}
