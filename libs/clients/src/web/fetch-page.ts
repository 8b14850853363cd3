import { charsetOf, LIMITS } from '@forge/domain';
import { mediaTypeOf, textOfBody } from '../http/body';
import { describeFailure, sendHttp } from '../http/send';

const ACCEPT = 'text/html, text/markdown, text/plain, application/json, */*;q=0.8';
const STARTS_AS_HTML = /^\W*<(!doctype html|html|head|body)\b/i;

type Fetched = { url: URL } & (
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

  const declared = reply.headers['content-type'];
  const text = textOfBody(reply);
  const isHtml = declared
    ? /^(text\/html|application\/xhtml\+xml)$/.test(mediaTypeOf(reply))
    : STARTS_AS_HTML.test(body.toString('latin1', 0, 200));
  if (isHtml) return { url, kind: 'html', bytes: body, charset: charsetOf(declared) };
  if (text !== undefined) return { url, kind: 'text', text };
  return {
    url,
    kind: 'file',
    content: body,
    mediaType: declared ? mediaTypeOf(reply) : 'application/octet-stream',
  };
}
