import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';

export interface RecordedCall {
  name: string;
  args: any;
  headers: IncomingHttpHeaders;
  /** Aborted when the client cancels the call, or the server stops. */
  signal: AbortSignal;
}

/**
 * A string is returned as text, an object with a `content` list as the whole result, and any other value as JSON
 * text. A thrown `McpError` is a JSON-RPC error, and any other error a result with `isError`.
 */
export type ToolHandler = (args: any, call: RecordedCall) => unknown;

export interface TestTool {
  handler: ToolHandler;
  description?: string;
  inputSchema?: Record<string, unknown>;
  readOnly?: boolean;
}

interface McpServerOptions {
  /** Tools on each page of the list. Default: all of them. */
  pageSize?: number;
  /** The last page points back to the second. */
  loopPages?: boolean;
  /** Answer with plain JSON instead of a stream. */
  jsonResponses?: boolean;
}

export interface McpTestServer {
  url: string;
  calls: RecordedCall[];
  callsOf(name: string): RecordedCall[];
  /** Every JSON-RPC method received, and DELETE for the end of a session. */
  methods: string[];
  /** Answers tool calls with this HTTP status, without running them, until it is given undefined. */
  refuseWith(status: number | undefined, headers?: Record<string, string>): void;
  /** Drops every connection and forgets every session, as a crash does. */
  stop(): Promise<void>;
  /** Stops if need be, and listens again on the same port. */
  restart(): Promise<void>;
  close(): Promise<void>;
}

function resultOf(value: any): CallToolResult {
  if (Array.isArray(value?.content)) return value;
  return {
    content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value ?? null) }],
  };
}

/** A real MCP server on loopback, over Streamable HTTP with sessions. */
export async function startMcpServer(
  tools: Record<string, ToolHandler | TestTool>,
  options: McpServerOptions = {},
): Promise<McpTestServer> {
  const calls: RecordedCall[] = [];
  const methods: string[] = [];
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  let refusal: { status?: number; headers?: Record<string, string> } = {};
  const catalogue = () =>
    Object.entries(tools).map(
      ([name, tool]) =>
        ({ name, ...(typeof tool === 'function' ? { handler: tool } : tool) }) as TestTool & { name: string },
    );

  async function openSession() {
    const mcp = new Server({ name: 'test-tools', version: '1' }, { capabilities: { tools: {} } });
    mcp.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const all = catalogue();
      const start = Number(params?.cursor ?? 0);
      const end = start + (options.pageSize ?? all.length);
      return {
        tools: all.slice(start, end).map(({ name, description, inputSchema, readOnly }) => ({
          name,
          description: description ?? `The ${name} tool`,
          inputSchema: { type: 'object' as const, ...inputSchema },
          annotations: { readOnlyHint: readOnly ?? false },
        })),
        nextCursor: end < all.length ? String(end) : options.loopPages ? String(options.pageSize) : undefined,
      };
    });
    mcp.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, requestInfo }) => {
      const tool = catalogue().find(({ name }) => name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, `Unknown tool: ${params.name}`);
      const call = {
        name: params.name,
        args: params.arguments ?? {},
        headers: requestInfo?.headers ?? {},
        signal,
      };
      calls.push(call);
      try {
        return resultOf(await tool.handler(call.args, call));
      } catch (error) {
        if (error instanceof McpError) throw error;
        return { ...resultOf((error as Error).message), isError: true };
      }
    });
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse: options.jsonResponses,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await mcp.connect(transport);
    return transport;
  }

  const server = createServer(async (request, response) => {
    const body: any = request.method === 'POST' ? await json(request).catch(() => null) : undefined;
    if (body === null) return void response.writeHead(400).end();
    if (request.method !== 'GET') methods.push(body?.method ?? request.method);
    if (refusal.status && body?.method === 'tools/call')
      return void response.writeHead(refusal.status, refusal.headers).end('Refused');
    const id = request.headers['mcp-session-id'];
    const transport = id === undefined ? await openSession() : sessions.get(String(id));
    if (!transport) return void response.writeHead(404).end('Session not found');
    await transport.handleRequest(request, response, body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  async function stop() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await Promise.all([closed, ...[...sessions.values()].map((transport) => transport.close())]);
    sessions.clear();
  }

  return {
    url: `http://127.0.0.1:${port}/mcp`,
    calls,
    callsOf: (name) => calls.filter((call) => call.name === name),
    methods,
    refuseWith: (status, headers) => void (refusal = { status, headers }),
    stop,
    async restart() {
      await stop();
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
    close: stop,
  };
}
