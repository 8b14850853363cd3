import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { formatDuration, type Json, LIMITS } from '@forge/domain';
import { decoded } from '../http/exchange';
import { patientRequester } from '../network';
import { ModelError, notTheApi, statusError } from './errors';
import { asModelError, explained } from './explain';
import type { Endpoint } from './types';

/** A stream spends far more bytes on framing than on the reply. */
const LIMITED = { maxResponseSize: 16 * LIMITS.valueBytes };

interface ProviderRequest {
  /** Under the base address, such as `embeddings`. */
  path: string;
  /** JSON. Without it, the request is a GET. */
  body?: string;
  headers?: Record<string, string>;
  signal: AbortSignal;
}

interface ProviderReply {
  /** It is a stream of server-sent events. */
  streams: boolean;
  body: Readable;
}

/** People also paste the address of one operation, and Anthropic's is given with and without its `/v1`. */
function addressOf({ baseUrl, api }: Endpoint, path: string): URL {
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/(\/(chat\/completions|responses|messages|embeddings))?\/*$/, '');
  const { pathname, searchParams } = new URL(path, 'http://relative');
  url.pathname = (api === 'anthropic' ? base.replace(/(\/v1)?$/, '/v1') : base) + pathname;
  for (const [name, value] of searchParams) url.searchParams.set(name, value);
  return url;
}

function headersOf(
  { api, apiKey, headers: configured }: Endpoint,
  request: ProviderRequest,
): Record<string, string> {
  const key = apiKey?.trim();
  const headers = {
    'user-agent': 'Forge',
    accept: '*/*',
    ...(request.body !== undefined && { 'content-type': 'application/json' }),
    ...(key && { authorization: `Bearer ${key}` }),
    // Anthropic takes either, and servers that copy its API often know only this one.
    ...(key && api === 'anthropic' && { 'x-api-key': key }),
    ...request.headers,
    ...configured,
  };
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.trim()]),
  );
}

/** Throws `ModelError` unless the provider answers with a success. */
export async function send(endpoint: Endpoint, request: ProviderRequest): Promise<ProviderReply> {
  const { body, signal } = request;
  const headers = headersOf(endpoint, request);
  if (Object.values(headers).some((value) => /[^\t\x20-\xff]/.test(value))) {
    const message = `A line break or another character that no header can hold is in ${endpoint.setIn.key}.`;
    throw new ModelError('rejected', message, { refused: true });
  }
  const method = body === undefined ? 'GET' : 'POST';
  const ask = patientRequester(LIMITED, endpoint.allowed);
  const reply = await ask(addressOf(endpoint, request.path), { method, headers, body, signal });
  const header = (name: string): string | undefined => reply.headers[name]?.toString();
  const content = decoded(reply.body, header('content-encoding'));
  if (reply.statusCode < 300)
    return { streams: header('content-type')?.includes('text/event-stream') === true, body: content };
  throw statusError(reply.statusCode, header, await text(content).catch(() => ''));
}

/**
 * One call that is not streamed, and never retried here. `read` gives undefined for a reply that is not what was
 * `wanted`. Throws `ModelError`, or the signal's reason once it is aborted.
 */
export async function exchangeJson<T>(
  endpoint: Endpoint,
  {
    timeoutMs,
    signal,
    wanted,
    ...request
  }: Omit<ProviderRequest, 'signal'> & { timeoutMs: number; signal?: AbortSignal; wanted: string },
  read: (reply: Json) => T | undefined,
): Promise<T> {
  const late = AbortSignal.timeout(timeoutMs);
  try {
    const response = await send(endpoint, {
      ...request,
      signal: AbortSignal.any(signal ? [signal, late] : [late]),
    });
    const body = await text(response.body);
    const value = body.trimStart().startsWith('{') ? read(JSON.parse(body) as Json) : undefined;
    if (value === undefined) throw notTheApi(wanted, body);
    return value;
  } catch (error) {
    signal?.throwIfAborted();
    const silence = `The model provider did not answer in ${formatDuration(timeoutMs)}`;
    throw explained(late.aborted ? new ModelError('unavailable', silence) : asModelError(error), endpoint);
  }
}
