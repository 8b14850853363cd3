import { z } from 'zod';
import { otherCharset } from '../../values/http-body';
import { isBranch, isJsonObject, objectOf, stringOf } from '../../values/json';
import { secretRefsIn } from '../../values/secret-refs';
import { headerName, json, jsonObject, secretRef, template, wholeSecret } from '../fields';
import { hasCredentials } from '../kinds/connection';
import { auth, authParts } from '../kinds/credential';
import { type Unchecked, errorIf, type Part, reference, templates, under, withoutSecrets } from '../parts';
import { orShort, orSingle } from '../shorthand';
import { common, heading } from './common';
import { defineStep } from './kind';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
/** Node writes these itself, and one that disagrees with the request breaks it. */
export const SET_BY_FORGE = /^(host|content-length|transfer-encoding|connection|upgrade|expect)$/i;

/** Types for which JSON in their place could only be wrong. */
const TEXT_ONLY = /^[^;]*[/+-](xml|html|csv|ndjson|jsonl)\s*(;|$)|^multipart\/(?!form-data)/i;

const method = orShort(z.enum(METHODS), z.string(), (text) => text.toUpperCase());
const scalar = orShort(template, z.union([z.number(), z.boolean()]), String);
/** With a `secret`, it is held to the form of one, so that a slip in it is not sent as fields. */
const nested = jsonObject.refine((fields) => !('secret' in fields));
const status = z.int().min(200).max(599);

/** An operation of an API takes these too. */
export const replyFields = {
  accept: orSingle(z.array(status), z.int())
    .optional()
    .describe(
      'Further statuses that count as success, such as `[404]`. They are not retried, and `status` tells them apart',
    ),
  responseHeaders: orSingle(z.array(headerName))
    .optional()
    .describe(
      'Adds these to the output as `headers`, in lower case. One that the reply lacks is left out. With `link`, the output also has `links`, such as `links.next`',
    ),
};

const request = z.strictObject({
  method: method.optional().describe('Default: POST with a body, else GET'),
  url: z
    .union([template.min(1), wholeSecret])
    .describe('A template, or a secret that holds the whole address'),
  query: z
    .record(z.string(), z.union([scalar, z.array(z.union([scalar, jsonObject])), nested, secretRef]))
    .optional()
    .describe('Parameters that are added to the address'),
  headers: z
    .record(headerName, z.union([scalar, secretRef]))
    .optional()
    .describe('Each value is a template or a secret'),
  auth: auth.optional().describe('An OAuth [credential](credentials.md), whose token is sent'),
  body: json
    .optional()
    .describe('Text is sent as text, and anything else as JSON, unless `Content-Type` says otherwise'),
  ...replyFields,
  repeatable: z
    .boolean()
    .optional()
    .describe('It may be sent again when its outcome is unknown. Default: for GET, HEAD and OPTIONS'),
});
export type HttpSource = z.infer<typeof request>;

function valueParts(field: 'query' | 'headers', source: Unchecked<HttpSource>): Part[] {
  return Object.entries(source[field] ?? {}).flatMap(([key, value]) =>
    isJsonObject(value) && 'secret' in value
      ? reference([field, key, 'secret'], 'secret', stringOf(value.secret) || undefined)
      : [
          ...templates([field, key], value),
          ...withoutSecrets([field, key], value, `give it a parameter of its own, such as "${key}[token]"`),
        ],
  );
}

function urlParts(url: Unchecked<HttpSource>['url']): Part[] {
  if (typeof url === 'object') return reference(['url', 'secret'], 'secret', url.secret);
  return [
    ...templates(['url'], url),
    ...errorIf(
      url && !/^(https?:\/\/.|\{\{)/i.test(url),
      ['url'],
      'write an address that starts with https:// or http://',
    ),
    ...errorIf(
      hasCredentials(url),
      ['url'],
      'put credentials in "headers", as a secret, and not in the address',
    ),
  ];
}

function bodyParts({ body, headers = {} }: Unchecked<HttpSource>): Part[] {
  const [name = '', declared] = Object.entries(headers).find(([key]) => /^content-type$/i.test(key)) ?? [];
  const type = typeof declared === 'string' && body !== undefined ? declared : '';
  const charset = otherCharset(type);
  const secrets = secretRefsIn(body, ['body']);
  const hasFields = isBranch(body) && secrets[0]?.path.length !== 1;
  return [
    ...templates(['body'], body),
    ...secrets.flatMap(({ path, name }) => reference([...path, 'secret'], 'secret', name)),
    ...errorIf(charset, ['headers', name], `a body is sent as UTF-8, not as ${charset}: write charset=utf-8`),
    ...errorIf(
      hasFields && TEXT_ONLY.test(type),
      ['body'],
      'fields are sent as JSON, as a form or as multipart/form-data: write this type of body as text',
    ),
  ];
}

function requestParts(source: Unchecked<HttpSource>): Part[] {
  const { method, url, headers = {} } = source;
  return [
    ...urlParts(url),
    ...valueParts('query', source),
    ...valueParts('headers', source),
    ...authParts(source),
    ...Object.keys(headers).flatMap((name) =>
      errorIf(SET_BY_FORGE.test(name), ['headers', name], 'Forge sets this header itself'),
    ),
    ...bodyParts(source),
    ...errorIf(
      'body' in source && (method === 'GET' || method === 'HEAD'),
      ['body'],
      `a ${method} has no body: use "query"`,
    ),
  ];
}

export const http = defineStep({
  schema: z.strictObject({
    ...heading,
    http: orShort(request, z.string(), (url) => ({ url })).describe(
      'Sends [a request](requests.md#http-steps). The output is `{status, body}`',
    ),
    ...common,
  }),
  parts: (step) => under(['http'], requestParts(step.http ?? {})),
  sends: true,
  summary: ({ http }) =>
    stringOf(http) || `${stringOf(objectOf(http).method)} ${stringOf(objectOf(http).url)}`,
  guide:
    '`http`: `url`, and perhaps `method`, `query`, `headers` and `body`. `{secret: NAME}` can be the url or a value in the others. `auth: NAME` sends the token of an OAuth credential. `accept: [404]` lets further statuses succeed. A `body` that is one file is sent as its bytes, and with `Content-Type: multipart/form-data` a field that holds a file is sent as that file. The output is `{status, body}`, where a body that is not text is a file; `responseHeaders: [etag, link]` adds `headers` and `links.next`.',
  outputFields: ({ http }) => [
    'status',
    'body',
    'files',
    'attachments',
    ...(http && 'responseHeaders' in http ? ['headers'] : []),
    ...(http?.responseHeaders?.some((name) => name?.toLowerCase() === 'link') ? ['links'] : []),
  ],
});
