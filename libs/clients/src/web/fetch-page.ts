import { isUtf8 } from 'node:buffer';
import { LIMITS } from '@forge/domain';
import { charsetOf, isTextType, mediaTypeOf, textOfBody } from '../http/body';
import { describeFailure, sendHttp } from '../http/send';

const ACCEPT = 'text/html, text/markdown, text/plain, application/json, */*;q=0.8';
const STARTS_AS_HTML = /^\W*<(!doctype html|html|head|body)\b/i;

export type Fetched = { url: URL } & (
  | { kind: 'failed'; why: string }
  | { kind: 'html'; bytes: Buffer; charset: string | undefined }
  | { kind: 'text'; text: string }
  | { kind: 'file'; content: Buffer; mediaType: string }
);

/** Gets an address that a user or a model chose, and says what is there. Throws as `sendHttp` does. */
export async function fetchPage(address: URL, allowed: string[], signal: AbortSignal): Promise<Fetched> {
  const reply = await sendHttp({
    method: 'GET',
    url: address,
    headers: { accept: ACCEPT },
    allowed,
    signal,
    timeoutMs: LIMITS.httpRequestMs,
  });
  const { url, body } = reply;
  if (reply.status >= 400) return { url, kind: 'failed', why: describeFailure(reply) };

  const mediaType = reply.headers['content-type'] ? mediaTypeOf(reply) : guessType(body);
  if (mediaType === 'text/html' || mediaType === 'application/xhtml+xml')
    return { url, kind: 'html', bytes: body, charset: charsetOf(reply) };
  if (isTextType(mediaType)) return { url, kind: 'text', text: textOfBody(reply) };
  return { url, kind: 'file', content: body, mediaType };
}

function guessType(body: Buffer): string {
  if (STARTS_AS_HTML.test(body.toString('latin1', 0, 200))) return 'text/html';
  return isUtf8(body) ? 'text/plain' : 'application/octet-stream';
}
