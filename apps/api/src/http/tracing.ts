import { once } from 'node:events';
import { inSpan, markFailed, underTraceParent } from '@forge/services';
import { SpanKind } from '@opentelemetry/api';
import type { RequestHandler } from 'express';

/** Only the first part of the path, as the rest can be a webhook's address. */
const ROUTE = /^\/(graphql|hooks|v1|mcp|embed)(?=\/|$)/;

/** A span for each request that can start a run. It joins the caller's trace. */
export const traceRequests: RequestHandler = ({ method, path, headers }, response, next) => {
  const route = ROUTE.exec(path)?.[0];
  if (!route) return next();
  const attributes = { 'http.request.method': method, 'http.route': route };
  const parent = underTraceParent(headers.traceparent?.toString());
  return inSpan(`${method} ${route}`, { attributes, parent, kind: SpanKind.SERVER }, async (span) => {
    next();
    await once(response, 'close');
    span.setAttribute('http.response.status_code', response.statusCode);
    if (response.statusCode >= 500) markFailed(span, String(response.statusCode));
  });
};
