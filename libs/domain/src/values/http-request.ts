import type { HttpSource } from '../definitions/steps';
import { headerSafe, jsonWriter, markupEscaped, percentEncoded, urlWriter } from './escapes';
import { isJsonObject, type Json } from './json';
import { parseJsonText } from './json-text';
import type { Scope } from './scope';
import { fillText, fillValue, isOnePlaceholder } from './template';
import { cutText, toText } from './text';
import { ValueError } from './value-error';

export type SecretRef = { secret: string; prefix?: string };

/** A request as it will be sent, but with its secrets still by name. */
export type HttpRequest = {
  method: string;
  url: string;
  headers: Record<string, string | SecretRef>;
  secretQuery?: Record<string, SecretRef>;
  body?: string;
};

const JSON_TYPE = 'application/json';
const TEXT_TYPE = 'text/plain; charset=utf-8';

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

/** A list repeats its name, an object's fields go in brackets, and null is left out. */
function formPairs(name: string, value: Json): string[] {
  if (value === null) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => formPairs(isJsonObject(item) ? `${name}[${index}]` : name, item));
  }
  if (!isJsonObject(value)) return [`${percentEncoded(name)}=${percentEncoded(value)}`];
  return Object.entries(value).flatMap(([key, child]) => formPairs(name ? `${name}[${key}]` : key, child));
}

export function withQuery(url: URL, query: Record<string, Json>): URL {
  const extended = new URL(url);
  extended.search = [url.search.slice(1), ...formPairs('', query)].filter(Boolean).join('&');
  return extended;
}

function fillBodyText(template: string, type: string, scope: Scope): string {
  if (/json/.test(type)) return fillText(template, scope, jsonWriter());
  if (/urlencoded/.test(type)) return fillText(template, scope, percentEncoded);
  return fillText(template, scope, /xml|html/.test(type) ? markupEscaped : toText);
}

function fillBody(source: Json, declared: string | undefined, scope: Scope): { body: string; type: string } {
  if (typeof source === 'string' && !isOnePlaceholder(source)) {
    const type = declared ?? (/^[\s[]*\{\s*"/.test(source) ? JSON_TYPE : TEXT_TYPE);
    return { type, body: fillBodyText(source, type.toLowerCase(), scope) };
  }
  const value = fillValue(source, scope);
  const type = declared ?? (typeof value === 'string' ? TEXT_TYPE : JSON_TYPE);
  if (typeof value === 'string') {
    const needsQuotes = /json/i.test(type) && parseJsonText(value) === undefined;
    return { type, body: needsQuotes ? JSON.stringify(value) : value };
  }
  if (!/urlencoded/i.test(type)) return { type, body: JSON.stringify(value) };
  if (!isJsonObject(value)) throw new ValueError('The body of a form must be an object of its fields');
  return { type, body: formPairs('', value).join('&') };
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
  const request: HttpRequest = {
    method: source.method ?? (source.body === undefined ? 'GET' : 'POST'),
    url: withQuery(parseHttpUrl(fillText(source.url, scope, urlWriter())), Object.fromEntries(query)).href,
    headers,
    ...(secretQuery.length > 0 && { secretQuery: Object.fromEntries(secretQuery) }),
  };
  if (source.body === undefined) return request;

  const declared = headers['content-type'];
  const { body, type } = fillBody(source.body, typeof declared === 'string' ? declared : undefined, scope);
  return { ...request, headers: { ...headers, 'content-type': type }, body };
}
