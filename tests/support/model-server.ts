import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerEmbeddings, type EmbeddingRequest } from './embeddings';
import { anthropic } from './providers/anthropic';
import { chat } from './providers/chat';
import { refuseMedia } from './providers/media';
import { responses } from './providers/responses';
import type { ModelRequest, ModelScript, PlannedReply, ScriptedReply, StandIn } from './providers/script';

export type { ModelRequest, ModelScript, ScriptedCall, ScriptedReply } from './providers/script';

const STAND_INS: Record<string, StandIn> = {
  '/v1/chat/completions': chat,
  '/v1/responses': responses,
  '/v1/messages': anthropic,
};

export interface ModelServer {
  /** The base URL, ending in /v1. */
  url: string;
  requests: ModelRequest[];
  /** The requests that the client hung up on. */
  readonly aborted: ModelRequest[];
  /** What it lists under /models. */
  listed: object[];
  /** Each request for embeddings, in order. */
  embedded: EmbeddingRequest[];
  /** By model. It runs before the answer, and may give a status to fail with. */
  beforeEmbedding: Map<string, (request: EmbeddingRequest) => unknown>;
  setScript(script: ModelScript): void;
  close(): Promise<void>;
}

function offeredName(name: string, offered: string[]): string {
  const plain = name.replace(/[^\w-]/g, '_');
  const isTool = (wire: string) => wire === plain || wire.endsWith(`_${plain}`);
  const whole = offered.find(isTool);
  const hashed = offered.find((wire) => {
    const stem = /^(.*)_[0-9a-f]{8}$/.exec(wire)?.[1];
    return stem !== undefined && (isTool(stem) || (wire.length === 64 && plain.includes(stem)));
  });
  if (offered.includes(name)) return name;
  return (plain === name.replace('/', '_') ? (whole ?? hashed) : (hashed ?? whole)) ?? name;
}

function planned(reply: ScriptedReply, request: ModelRequest): PlannedReply {
  const calls = (reply.toolCalls ?? []).map(({ name, args = {}, id }, index) => ({
    id: id ?? `call_${request.index}_${index}`,
    name: offeredName(name, request.tools),
    args: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const usage =
    reply.usage === null
      ? null
      : { cachedInput: 0, cacheWrite: 0, ...(reply.usage ?? { input: 10, output: 5 }) };
  return { ...reply, pieces: reply.chunks ?? (reply.text ? [reply.text] : []), calls, usage };
}

async function answer(
  standIn: StandIn,
  reply: ScriptedReply,
  request: ModelRequest,
  response: ServerResponse,
) {
  if (reply.status !== undefined || reply.body !== undefined) {
    const body = reply.body ?? { error: { message: `Scripted failure ${reply.status}` } };
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    return void response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  const framed = (event: any) =>
    `${event?.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
  const send = (event: unknown) =>
    new Promise((sent) => response.write(typeof event === 'string' ? event : framed(event), sent));
  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  let closing: unknown[] = [];
  if (reply.events) for (const event of reply.events) await send(event);
  else {
    const events = standIn.stream(planned(reply, request), request);
    let next = await events.next();
    for (; !next.done; next = await events.next()) {
      if (request.aborted) return;
      await send(next.value);
    }
    closing = next.value;
  }
  if (reply.hang) return;
  if (reply.cut) return void response.socket?.end();
  for (const event of closing) await send(event);
  response.end();
}

/** A provider on loopback, in all three wire formats. It refuses what the real ones do, and else answers as its script says. */
export async function startModelServer(
  firstScript: ModelScript = () => 'ok',
  port = 0,
): Promise<ModelServer> {
  let script = firstScript;
  const requests: ModelRequest[] = [];

  const listed: object[] = [];
  const embedded: EmbeddingRequest[] = [];
  const beforeEmbedding: ModelServer['beforeEmbedding'] = new Map();
  const server = createServer(async (incoming, response) => {
    const { url = '' } = incoming;
    const path = new URL(url, 'http://server').pathname;
    if (path === '/v1/models') return void response.end(JSON.stringify({ data: listed }));
    if (path.endsWith('/embeddings')) {
      const request = (await json(incoming)) as EmbeddingRequest;
      embedded.push(request);
      return answerEmbeddings(request, await beforeEmbedding.get(request.model)?.(request), response);
    }
    const standIn = STAND_INS[path];
    if (!standIn) return void response.writeHead(404).end();
    try {
      const body: any = await json(incoming);
      const { messages, tools } = standIn.read(body);
      const lastUser = messages.findLastIndex((message) => message.role === 'user');
      const hungUp = new AbortController();
      const request: ModelRequest = {
        index: requests.length,
        api: standIn.api,
        url,
        headers: incoming.headers,
        body,
        model: body.model,
        messages,
        system: messages.find((message) => message.role === 'system')?.content ?? '',
        prompt: messages[lastUser]?.content ?? '',
        toolResults: messages
          .slice(lastUser + 1)
          .flatMap((m) => (m.role === 'tool' ? [m.content ?? ''] : [])),
        tools,
        signal: hungUp.signal,
        aborted: false,
      };
      requests.push(request);
      let reply: ScriptedReply = {};
      response.on('close', () => {
        request.aborted = !response.writableEnded && !reply.cut;
        if (request.aborted) hungUp.abort();
      });
      const refusal = standIn.refuse(request) ?? refuseMedia(request);
      request.refusal = refusal?.message;
      const scripted = refusal
        ? { status: refusal.status ?? 400, body: standIn.errorBody(refusal) }
        : await script(request);
      reply = typeof scripted === 'string' ? { text: scripted } : scripted;
      await answer(standIn, reply, request, response);
    } catch (error) {
      // A 400 is not retried, so a mistake in a script shows at once.
      if (!response.headersSent) response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message: `The script threw: ${String(error)}` } }));
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    listed,
    embedded,
    beforeEmbedding,
    get aborted() {
      return requests.filter((request) => request.aborted);
    },
    setScript: (next) => void (script = next),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
