import { randomBytes } from 'node:crypto';
import { proxyFor } from '@forge/domain';
import { agentFor, type Settings } from '@forge/host';
import {
  type Attributes,
  context,
  type Context,
  propagation,
  ROOT_CONTEXT,
  type Span,
  type SpanKind,
  SpanStatusCode,
  trace,
  TraceFlags,
} from '@opentelemetry/api';

// No span holds a prompt, a result or an error's text.

/** Until `startTracing` finds an endpoint, it does nothing. */
const tracer = trace.getTracer('forge');

export interface TracedRun {
  id: string;
  rootId: string;
  parentId: string | null;
  traceParent: string | null;
}

/** The ids of the span that is about to start, where they are not to be random. */
let chosen: { traceId: string; spanId: string } | undefined;

/** Returns the function that sends what is left. The SDK is loaded only if it is wanted. */
export async function startTracing(
  { tracing, proxies }: Settings,
  service: string,
): Promise<() => Promise<void>> {
  if (!tracing) return () => Promise.resolve();
  Object.assign(process.env, tracing);
  const [{ BatchSpanProcessor, NodeTracerProvider }, { OTLPTraceExporter }, resources] = await Promise.all([
    import('@opentelemetry/sdk-trace-node'),
    import('@opentelemetry/exporter-trace-otlp-http'),
    import('@opentelemetry/resources'),
  ]);
  const given = resources.detectResources({ detectors: [resources.envDetector] });
  const collector = new URL(
    tracing.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? tracing.OTEL_EXPORTER_OTLP_ENDPOINT ?? '',
  );
  // Otherwise the exporter makes its own agent, with the certificates that its settings name.
  const httpAgentOptions = proxyFor(collector, proxies) && (() => agentFor(collector, proxies));
  const provider = new NodeTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': service }).merge(given),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ httpAgentOptions }))],
    idGenerator: {
      generateTraceId: () => chosen?.traceId ?? randomBytes(16).toString('hex'),
      generateSpanId: () => chosen?.spanId ?? randomBytes(8).toString('hex'),
    },
  });
  provider.register();
  return () => provider.shutdown().catch(() => undefined);
}

/** The span under way, as a `traceparent` header. */
export function currentTraceParent(): string | null {
  const carrier: { traceparent?: string } = {};
  propagation.inject(context.active(), carrier);
  return carrier.traceparent ?? null;
}

export function underTraceParent(traceparent: string | null | undefined): Context {
  return propagation.extract(ROOT_CONTEXT, { traceparent });
}

/** A run's span outlives any process, so its ids follow from the run's, and it is sent when the run ends. */
export function underRun({ id, rootId, traceParent }: Omit<TracedRun, 'parentId'>): Context {
  const request = trace.getSpanContext(underTraceParent(traceParent));
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId: request?.traceId ?? rootId.replaceAll('-', ''),
    spanId: id.replaceAll('-', '').slice(0, 16),
    traceFlags: request?.traceFlags ?? TraceFlags.SAMPLED,
  });
}

export function sendRunSpan(
  run: TracedRun & { createdAt: Date; conversationId: string | null; kind: string; name: string },
  status: string,
  errorType: string | undefined,
): void {
  const operation = `invoke_${run.kind}`;
  const attributes = {
    'gen_ai.operation.name': operation,
    [`gen_ai.${run.kind}.name`]: run.name,
    'gen_ai.conversation.id': run.conversationId ?? undefined,
    'forge.run.id': run.id,
    'forge.run.status': status,
  };
  const parent = run.parentId ? underRun({ ...run, id: run.parentId }) : underTraceParent(run.traceParent);
  chosen = trace.getSpanContext(underRun(run));
  const span = tracer.startSpan(`${operation} ${run.name}`, { startTime: run.createdAt, attributes }, parent);
  chosen = undefined;
  if (status === 'failed') markFailed(span, errorType ?? status);
  span.end();
}

export function markFailed(span: Span, type: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
}

export function inSpan<T>(
  name: string,
  { parent = context.active(), ...options }: { attributes: Attributes; kind?: SpanKind; parent?: Context },
  work: (span: Span) => Promise<T>,
): Promise<T> {
  return tracer.startActiveSpan(name, options, parent, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      markFailed(span, error instanceof Error ? error.name : 'Error');
      throw error;
    } finally {
      span.end();
    }
  });
}
