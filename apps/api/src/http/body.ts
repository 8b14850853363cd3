import { parse as parseForm } from 'node:querystring';
import { MIMEType } from 'node:util';
import { ForgeError, formatLimit, type Json, type JsonObject, LIMITS, parseJsonText } from '@forge/domain';
import { json, raw, type Request, type Response } from 'express';

const readLarge = json({ limit: LIMITS.requestBytes });
const readSmall = json({ limit: LIMITS.smallRequestBytes });

/** Link previews and mail scanners follow addresses, and must not act for anyone. */
export function isPost({ method }: Request): boolean {
  return method === 'POST' || method === 'PUT';
}

/** `what` starts the message about the limit. */
export async function readBytes(
  request: Request,
  response: Response,
  limit: number,
  what: string,
): Promise<Buffer> {
  const error = await new Promise<{ type?: string } | undefined>((resolve) =>
    raw({ type: () => true, limit })(request, response, resolve as () => void),
  );
  if (error?.type === 'entity.too.large')
    throw new ForgeError('TOO_LARGE', `${what} may be at most ${formatLimit(limit)}.`);
  if (error)
    throw new ForgeError(
      'BAD_INPUT',
      'The body was cut off, or is not encoded as its Content-Encoding says.',
    );
  return Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
}

/** A name that comes more than once holds a list. */
export function fieldsOf(encoded: string): JsonObject {
  return { ...parseForm(encoded, '&', '=', { maxKeys: 0 }) } as JsonObject;
}

function textOf(bytes: Buffer, type: string = 'text/plain'): string {
  try {
    return new TextDecoder(new MIMEType(type).params.get('charset') ?? 'utf-8', { fatal: true }).decode(
      bytes,
    );
  } catch {
    throw new ForgeError(
      'BAD_INPUT',
      'The body cannot be read as text: send UTF-8, or name its charset in Content-Type.',
    );
  }
}

async function multipartFields(bytes: Buffer, type: string = ''): Promise<JsonObject> {
  const form = await new globalThis.Response(new Uint8Array(bytes), { headers: { 'content-type': type } })
    .formData()
    .catch(() => {
      throw new ForgeError('BAD_INPUT', 'The body is not a valid multipart form.');
    });
  const fields = new URLSearchParams();
  for (const [name, value] of form) {
    if (typeof value !== 'string') throw new ForgeError('BAD_INPUT', 'A form may have fields, but no files.');
    fields.append(name, value);
  }
  return fieldsOf(fields.toString());
}

/**
 * JSON whatever its Content-Type, as curl labels it a form by default, except that plain text such as 42 stays text.
 * Else a form's fields, else text. Undefined for an empty body.
 */
export async function parseBody(request: Request, bytes: Buffer): Promise<Json | undefined> {
  const type = request.get('content-type');
  if (bytes.length > 0 && request.is('multipart/form-data')) return multipartFields(bytes, type);
  const text = textOf(bytes, type);
  if (text.trim() === '') return undefined;
  const parsed = request.is('text/plain') && !/^\s*[[{]/.test(text) ? undefined : parseJsonText(text);
  if (parsed !== undefined) return parsed;
  if (request.is(['json', '+json'])) {
    // A number too long for JavaScript is kept as it was written.
    if (/^\s*-?\d[\d.e+-]*\s*$/i.test(text)) return text.trim();
    throw new ForgeError(
      'BAD_INPUT',
      `The body is not valid JSON, or nests deeper than ${LIMITS.valueDepth} levels.`,
    );
  }
  return request.is('urlencoded') && /^[^\s=]+=/.test(text) ? fieldsOf(text) : text;
}

/** Into `message.body`. Only a `known` caller may send a large one. */
export function readJson(message: Request, response: Response, known: boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    const read = known ? readLarge : readSmall;
    read(message, response, (error?: unknown) => (error ? reject(refusal(error, known)) : resolve()));
  });
}

function refusal(error: unknown, known: boolean): ForgeError {
  if (!(error instanceof Error && 'type' in error && error.type === 'entity.too.large')) {
    return new ForgeError('BAD_INPUT', 'The request body is not JSON in UTF-8.');
  }
  return new ForgeError(
    'TOO_LARGE',
    known
      ? `A request may be at most ${formatLimit(LIMITS.requestBytes)}.`
      : `Without a session or a valid API key, a request may be at most ${formatLimit(LIMITS.smallRequestBytes)}.`,
  );
}
