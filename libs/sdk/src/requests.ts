// Each of these makes one attempt. It throws a ForgeClientError, or the reason of its signal.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { type FileValue, isFileValue, type JsonObject, parseJson } from '@forge/domain/wire';
import { encode } from './encode';
import { type ClientErrorCode, ForgeClientError } from './error';
import type { Target } from './target';

const SILENCE_MS = 60_000;

/** A document from a `.generated.ts` file: its text, with the types of its reply and its variables. */
export type Operation<Data, Variables> = string & { __apiType?: (variables: Variables) => Data };

interface RequestOptions {
  signal?: AbortSignal;
  /** With the same one, a repeat of a mutation gets the first result. */
  repeatKey?: string;
}

interface Message extends RequestOptions {
  path: string;
  /** JSON or a file's bytes. Without it, the request is a GET. */
  body?: string | Uint8Array;
  isChange?: boolean;
}

interface Answer {
  response: IncomingMessage;
  content: Buffer;
}

interface Reply<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: { code?: ClientErrorCode; details?: JsonObject } }[];
}

/** Whatever does not plainly start as a query is taken for a change. */
export function isMutation(operation: string): boolean {
  return !/^\s*(query\b|\{)/.test(operation);
}

export async function request<Data, Variables>(
  target: Target,
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  options: RequestOptions = {},
): Promise<Data> {
  const isChange = isMutation(operation);
  const body = encode({ query: operation, variables });
  const answer = await exchange(target, { ...options, path: '/graphql', body, isChange });
  const reply = replyOf<Data>(answer);
  if (reply?.data && !reply.errors?.length) return reply.data;
  throw errorOf(target, answer, isChange);
}

/** The bytes at a path that the API has named. */
export async function download(target: Target, path: string, signal?: AbortSignal): Promise<Buffer> {
  const answer = await exchange(target, { path, signal });
  if (answer.response.statusCode === 200) return answer.content;
  if (answer.response.statusCode !== 404) throw errorOf(target, answer);
  throw new ForgeClientError('NOT_FOUND', `The download of ${target.url}${path} failed (HTTP 404).`);
}

/** Stores a file for a run to be given. */
export async function upload(
  target: Target,
  name: string,
  bytes: Uint8Array,
  signal?: AbortSignal,
): Promise<FileValue> {
  const path = `/files?name=${encodeURIComponent(name)}`;
  const answer = await exchange(target, { path, body: bytes, signal });
  const reply = replyOf(answer);
  if (isFileValue(reply)) return reply;
  throw errorOf(target, answer);
}

async function exchange(
  { url, key, agent, ifUnreachable }: Target,
  { path, body, isChange = false, repeatKey, signal }: Message,
): Promise<Answer> {
  signal?.throwIfAborted();
  const method = body === undefined ? 'GET' : 'POST';
  const headers = {
    authorization: `Bearer ${key}`,
    ...(body && {
      'content-type': typeof body === 'string' ? 'application/json' : 'application/octet-stream',
    }),
    ...(repeatKey && { 'idempotency-key': repeatKey }),
  };
  let sent = false;
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = (url.startsWith('https:') ? https : http)
        .request(url + path, { method, headers, agent, signal, timeout: SILENCE_MS }, resolve)
        .on('timeout', () => outgoing.destroy(new Error(`nothing for ${SILENCE_MS / 1000} s`)))
        .on('error', reject)
        .on('finish', () => (sent = true))
        .end(body);
    });
    return { response, content: await buffer(response) };
  } catch (error) {
    signal?.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ForgeClientError(
      'UNREACHABLE',
      sent
        ? `Forge at ${url} did not answer (${code ?? message}).`
        : `Cannot reach Forge at ${url} (${code ?? message}). ${ifUnreachable}`,
      { mayBeDone: isChange && sent },
    );
  }
}

function replyOf<Data>({ content }: Answer): Reply<Data> | undefined {
  try {
    return parseJson(content.toString()) as Reply<Data>;
  } catch {
    return undefined;
  }
}

/** Forge's own refusal, or else UNREACHABLE, as something that stands before Forge has answered. */
function errorOf(target: Target, answer: Answer, isChange = false): ForgeClientError {
  const error = replyOf(answer)?.errors?.[0];
  if (error?.extensions?.code) {
    const { code, details } = error.extensions;
    const message =
      code === 'UNAUTHENTICATED' && !details?.expiredAt
        ? `Forge at ${target.url} refused the key. ${target.ifKeyRefused}`
        : error.message;
    return new ForgeClientError(code, message, { details, mayBeDone: isChange && code === 'INTERNAL' });
  }
  const { statusCode: httpStatus = 0, headers } = answer.response;
  const redirect = headers.location ? `, a redirect to ${headers.location}` : '';
  return new ForgeClientError(
    'UNREACHABLE',
    `The answer from ${target.url} is not Forge's (HTTP ${httpStatus}${redirect}). ${target.ifUnreachable}`,
    { details: { httpStatus }, mayBeDone: isChange && httpStatus >= 500 },
  );
}
