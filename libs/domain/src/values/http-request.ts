import type { HttpSource } from '../definitions/steps';
import { formPairs, headerSafe, urlWriter } from './escapes';
import { type BodySecrets, fillBody } from './http-body';
import type { Json } from './json';
import type { Scope } from './scope';
import type { SecretRef } from './secret-refs';
import { fillText, fillValue } from './template';
import { cutText } from './text';
import { ValueError } from './value-error';

/** A request as it will be sent, but with its secrets still by name. */
export type HttpRequest = {
  method: string;
  /** Or `secret:NAME`, with any query that is added to the address in that secret. */
  url: string;
  headers: Record<string, string | SecretRef>;
  secretQuery?: Record<string, SecretRef>;
  body?: string;
  bodySecrets?: BodySecrets;
};

/** The name of the secret that is a request's address, if one is. */
export function secretOfUrl(url: URL): string | undefined {
  return url.protocol === 'secret:' ? url.pathname : undefined;
}

export function isSafeMethod(method: string): boolean {
  return ['GET', 'HEAD', 'OPTIONS'].includes(method);
}

/** Without the query, which is often long. */
export function describeRequest({ method, url }: Pick<HttpRequest, 'method' | 'url'>): string {
  return `${method} ${cutText(url.replace(/[?#].*/s, ''), 300)}`;
}

export function parseHttpUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ValueError(`${cutText(JSON.stringify(text), 300)} is not an http or https address`);
  }
  if (url.username || url.password) throw new ValueError('An address cannot hold a user name or a password');
  return url;
}

export function withQuery(url: URL, query: Record<string, Json>): URL {
  const extended = new URL(url);
  extended.search = [url.search.slice(1), ...formPairs('', query)].filter(Boolean).join('&');
  return extended;
}

/** Fills a step's request, escaping each value for where it lands. Header names come out in lower case. */
export function fillRequest(source: HttpSource, scope: Scope): HttpRequest {
  const query: [string, Json][] = [];
  const secretQuery: [string, SecretRef][] = [];
  for (const [name, value] of Object.entries(source.query ?? {})) {
    if (typeof value === 'object' && !Array.isArray(value)) secretQuery.push([name, value]);
    else query.push([name, fillValue(value, scope)]);
  }
  const headers = Object.fromEntries(
    Object.entries(source.headers ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      typeof value === 'string' ? headerSafe(fillText(value, scope)) : value,
    ]),
  );
  const url =
    typeof source.url === 'string'
      ? parseHttpUrl(fillText(source.url, scope, urlWriter()))
      : new URL(`secret:${source.url.secret}`);
  const request: HttpRequest = {
    method: source.method ?? (source.body === undefined ? 'GET' : 'POST'),
    url: withQuery(url, Object.fromEntries(query)).href,
    headers,
    ...(secretQuery.length > 0 && { secretQuery: Object.fromEntries(secretQuery) }),
  };
  if (source.body === undefined) return request;

  const declared = headers['content-type'];
  const { body, type, secrets } = fillBody(
    source.body,
    typeof declared === 'string' ? declared : undefined,
    scope,
  );
  return {
    ...request,
    headers: { ...headers, 'content-type': type },
    body,
    ...(secrets && { bodySecrets: secrets }),
  };
}
