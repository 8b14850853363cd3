import { firstLine, isJsonObject, type Json, type JsonObject, LIMITS, parseJsonText } from '@forge/domain';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { z } from 'zod';
import { MAX_MESSAGE_BYTES } from '../limits';
import { neverConnected, NoAnswer, parseRetryAfter, patientFetch, reasonOf } from '../network';
import { flag, maybe, text, tokens } from './lenient';
import { RuntimeBusy, RuntimeFailure, type RuntimeTarget } from './link';

/** Older builds send nothing, headers included, until an event or their keep-alive at 30 s. */
const STREAM_SILENCE_MS = 75_000;

/** A socket each, as a kept one can die unnoticed and leave a start in doubt. */
const fetchOnce = patientFetch({
  pipelining: 0,
  maxResponseSize: MAX_MESSAGE_BYTES,
  headersTimeout: STREAM_SILENCE_MS,
  bodyTimeout: STREAM_SILENCE_MS,
});

const ending = {
  output: text,
  error: text,
  partial: flag,
  turn_exit_reason: text,
  usage: maybe(z.object({ input_tokens: tokens, output_tokens: tokens })),
};

const request = z.object({
  request_id: text,
  command: text,
  description: text,
  timestamp: maybe(z.number()),
});
export type HermesRequest = z.infer<typeof request>;

const statusSchema = z.object({
  ...ending,
  status: z.string(),
  updated_at: maybe(z.number()),
  last_event: text,
  approval: maybe(request),
});
export type HermesStatus = z.infer<typeof statusSchema>;

const eventSchema = request.extend({
  ...ending,
  event: z.string(),
  seq: maybe(z.int32().min(0)),
  error: maybe(z.union([z.string(), z.boolean()])),
  already_streamed: flag,
  delta: text,
  text,
  tool: text,
  preview: text,
  goal: text,
  summary: text,
  status: text,
});
export type HermesEvent = z.infer<typeof eventSchema>;

const capabilitiesSchema = z.object({
  model: text,
  features: z.object({
    run_submission: flag,
    run_stop: flag,
    run_approval_response: flag,
    session_resources: flag,
    runs_idempotency: maybe(
      z.object({ supported: flag, durable: flag, retention_seconds: maybe(z.number()) }),
    ),
  }),
});
export type HermesCapabilities = z.infer<typeof capabilitiesSchema>;

const errorSchema = z.object({ error: z.object({ message: text, code: text }) });

interface Reply {
  status: number;
  body: Json;
  /** What it said was wrong. */
  complaint: string;
  code?: string;
  retryAfterMs: number;
}

/** The requests of Hermes's Runs API. */
export class HermesApi {
  constructor(
    private readonly target: RuntimeTarget,
    private readonly signal: AbortSignal,
  ) {}

  async capabilities(): Promise<HermesCapabilities> {
    const reply = await this.send('GET', 'v1/capabilities');
    if (reply.status >= 500) throw new NoAnswer(reply.complaint, false);
    const found = capabilitiesSchema.safeParse(accepted(reply)).data;
    if (!found || found.features.run_submission === false)
      throw new RuntimeFailure("What answers at its address does not offer Hermes's Runs API.");
    return found;
  }

  /** A proxy that passes on only `/v1` hides every session, which costs no more than a new one. */
  async hasSession(id: string): Promise<boolean> {
    const reply = await this.send('GET', `api/sessions/${encodeURIComponent(id)}`);
    if (reply.status >= 500) throw new NoAnswer(reply.complaint, false);
    return reply.status === 200;
  }

  async start(key: string, body: JsonObject): Promise<string> {
    const reply = await this.send('POST', 'v1/runs', body, { 'idempotency-key': key });
    if (reply.status === 429 || reply.code === 'gateway_draining')
      throw new RuntimeBusy(reply.complaint, reply.retryAfterMs);
    const answer = accepted(reply);
    if (isJsonObject(answer) && typeof answer.run_id === 'string') return answer.run_id;
    throw new NoAnswer('Its reply named no run.', true);
  }

  /** Undefined if it knows no such run. */
  async status(id: string): Promise<HermesStatus | undefined> {
    const reply = await this.send('GET', pathOf(id));
    if (reply.status === 404) return undefined;
    const status = statusSchema.safeParse(accepted(reply)).data;
    if (!status) throw new NoAnswer('Its reply was not the status of a run.', true);
    return status;
  }

  /** False if nothing was waiting for it. */
  async answer(id: string, choice: 'once' | 'deny', requestId?: string): Promise<boolean> {
    const reply = await this.send('POST', pathOf(id, '/approval'), {
      choice,
      ...(requestId && { request_id: requestId }),
    });
    if (reply.status === 404 || reply.status === 409) return false;
    const answer = accepted(reply);
    return !(isJsonObject(answer) && answer.resolved === 0);
  }

  /** A run that is not live there needs no stopping. */
  async stop(id: string): Promise<void> {
    const reply = await this.send('POST', pathOf(id, '/stop'));
    if (reply.status !== 404 && reply.status !== 409) accepted(reply);
  }

  /** Throws RuntimeFailure if the run has no stream any more. */
  async *events(id: string, after: number | null, signal: AbortSignal): AsyncGenerator<HermesEvent> {
    const headers = {
      accept: 'text/event-stream',
      ...(after !== null && { 'last-event-id': String(after) }),
    };
    const response = await this.fetch(pathOf(id, '/events'), { signal }, headers);
    if (!response.ok || !response.body) {
      await response.body?.cancel();
      throw response.status >= 500
        ? new NoAnswer(response.statusText, false)
        : new RuntimeFailure(response.statusText);
    }
    const frames = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { data } of frames) {
      const event = eventSchema.safeParse(parseJsonText(data)).data;
      if (event) yield event;
    }
  }

  private fetch(path: string, init: RequestInit, headers: Record<string, string>): Promise<Response> {
    const { url = '', apiKey } = this.target;
    return fetchOnce(`${url.replace(/(\/v1)?\/*$/, '')}/${path}`, {
      ...init,
      redirect: 'manual',
      headers: { ...headers, ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    });
  }

  private async send(method: string, path: string, body?: JsonObject, headers = {}): Promise<Reply> {
    const timeout = AbortSignal.timeout(LIMITS.runtimeAnswerMs);
    const init = {
      method,
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([this.signal, timeout]),
    };
    try {
      const response = await this.fetch(path, init, {
        ...headers,
        ...(body && { 'content-type': 'application/json' }),
      });
      const { status } = response;
      const answer = parseJsonText(await response.text()) ?? null;
      const { message = response.statusText, code } = errorSchema.safeParse(answer).data?.error ?? {};
      const retryAfterMs = parseRetryAfter(response.headers.get('retry-after')) || 0;
      return { status, body: answer, code, retryAfterMs, complaint: `It answered ${status}: ${message}` };
    } catch (error) {
      const reason = timeout.aborted
        ? `none came in ${LIMITS.runtimeAnswerMs / 1000} s`
        : firstLine(reasonOf(error));
      throw new NoAnswer(`It gave no answer: ${reason}.`, !neverConnected(error));
    }
  }
}

function pathOf(id: string, rest = ''): string {
  return `v1/runs/${encodeURIComponent(id)}${rest}`;
}

/** A 5xx can come from a proxy, which does not know whether the request was carried out. */
function accepted({ status, body, complaint }: Reply): Json {
  if (status < 300) return body;
  if (status >= 500 || status === 429) throw new NoAnswer(complaint, status !== 429);
  throw new RuntimeFailure(status === 401 ? `It refused the API key. ${complaint}` : complaint);
}
