import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerEmbeddings, type EmbeddingRequest } from './embeddings';

export interface WireMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

export interface ModelRequest {
  /** Counted from 0, over the server's life. */
  index: number;
  headers: IncomingHttpHeaders;
  body: any;
  model: string;
  messages: WireMessage[];
  /** The system message, or ''. */
  system: string;
  /** The last user message. */
  prompt: string;
  /** The tool results since the last user message. */
  toolResults: string[];
  /** The tools on offer, by the names that the model sees. */
  tools: string[];
  /** Aborted when the client hangs up before the reply has ended. */
  signal: AbortSignal;
  aborted: boolean;
}

export interface ScriptedCall {
  /** `refund` or `billing/refund`. One that matches no tool on offer is sent as it is. */
  name: string;
  /** A string is sent as it is, so it can be broken JSON. */
  args?: unknown;
  id?: string;
}

export interface ScriptedReply {
  text?: string;
  /** One delta each. An async iterable can hold the stream open at any point. */
  chunks?: Iterable<string> | AsyncIterable<string>;
  toolCalls?: ScriptedCall[];
  /** Default: 10 in and 5 out. Null sends none. */
  usage?: { input: number; output: number } | null;
  finishReason?: string;
  /** After any text, drop the connection. */
  cut?: boolean;
  /** After any text, send nothing more. */
  hang?: boolean;
  /** Answer with this status and `body` instead of a stream. */
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** The whole stream, for a provider's quirks: objects are sent as data, and strings as they are. */
  events?: unknown[];
}

export type ModelScript = (request: ModelRequest) => string | ScriptedReply | Promise<string | ScriptedReply>;

export interface ModelServer {
  /** The base URL, ending in /v1. */
  url: string;
  requests: ModelRequest[];
  /** The requests that the client hung up on. */
  readonly aborted: ModelRequest[];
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

async function answer(reply: ScriptedReply, request: ModelRequest, response: ServerResponse) {
  if (reply.status !== undefined || reply.body !== undefined) {
    const body = reply.body ?? { error: { message: `Scripted failure ${reply.status}` } };
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    return void response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  const send = (event: unknown) =>
    new Promise((sent) =>
      response.write(typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`, sent),
    );
  const base = {
    id: `chatcmpl-${request.index}`,
    object: 'chat.completion.chunk',
    created: 0,
    model: request.model,
  };
  const delta = (fields: object, finish: string | null = null) =>
    send({ ...base, choices: [{ index: 0, delta: fields, finish_reason: finish }] });

  response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
  if (reply.events) for (const event of reply.events) await send(event);
  else await delta({ role: 'assistant', content: '' });
  for await (const content of reply.chunks ?? (reply.text ? [reply.text] : [])) {
    if (request.aborted) return;
    await delta({ content });
  }
  for (const [index, { name, args = {}, id }] of (reply.toolCalls ?? []).entries()) {
    const text = typeof args === 'string' ? args : JSON.stringify(args);
    const half = Math.floor(text.length / 2);
    const opening = { name: offeredName(name, request.tools), arguments: text.slice(0, half) };
    await delta({
      tool_calls: [
        { index, id: id ?? `call_${request.index}_${index}`, type: 'function', function: opening },
      ],
    });
    await delta({ tool_calls: [{ index, function: { arguments: text.slice(half) } }] });
  }
  if (reply.hang) return;
  if (reply.cut) return void response.socket?.end();
  if (reply.events) return void response.end();

  await delta({}, reply.finishReason ?? (reply.toolCalls?.length ? 'tool_calls' : 'stop'));
  if (reply.usage !== null) {
    const { input, output } = reply.usage ?? { input: 10, output: 5 };
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    await send({ ...base, choices: [], usage });
  }
  response.end('data: [DONE]\n\n');
}

/** An OpenAI-compatible chat server on loopback that answers as its script says. */
export async function startModelServer(firstScript: ModelScript = () => 'ok'): Promise<ModelServer> {
  let script = firstScript;
  const requests: ModelRequest[] = [];

  const embedded: EmbeddingRequest[] = [];
  const beforeEmbedding: ModelServer['beforeEmbedding'] = new Map();
  const server = createServer(async (incoming, response) => {
    if (incoming.url?.endsWith('/embeddings')) {
      const request = (await json(incoming)) as EmbeddingRequest;
      embedded.push(request);
      return answerEmbeddings(request, await beforeEmbedding.get(request.model)?.(request), response);
    }
    if (!incoming.url?.endsWith('/chat/completions')) return void response.writeHead(404).end();
    try {
      const body: any = await json(incoming);
      const messages: WireMessage[] = body.messages;
      const lastUser = messages.findLastIndex((message) => message.role === 'user');
      const hungUp = new AbortController();
      const request: ModelRequest = {
        index: requests.length,
        headers: incoming.headers,
        body,
        model: body.model,
        messages,
        system: messages.find((message) => message.role === 'system')?.content ?? '',
        prompt: messages[lastUser]?.content ?? '',
        toolResults: messages
          .slice(lastUser + 1)
          .flatMap((m) => (m.role === 'tool' ? [m.content ?? ''] : [])),
        tools: (body.tools ?? []).map((tool: any) => tool.function.name),
        signal: hungUp.signal,
        aborted: false,
      };
      requests.push(request);
      let reply: ScriptedReply = {};
      response.on('close', () => {
        request.aborted = !response.writableEnded && !reply.cut;
        if (request.aborted) hungUp.abort();
      });
      const scripted = await script(request);
      reply = typeof scripted === 'string' ? { text: scripted } : scripted;
      await answer(reply, request, response);
    } catch (error) {
      // A 400 is not retried, so a mistake in a script shows at once.
      if (!response.headersSent) response.writeHead(400, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ error: { message: `The script threw: ${String(error)}` } }));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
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
