import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type ClientRequest,
  EmptyResultSchema,
  McpError,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { setTimeout as delay } from 'node:timers/promises';
import type { z } from 'zod';
import { LONGEST_TIMER_MS } from '../limits';
import { neverConnected, reasonOf } from '../network';
import { ErrorAnswer, McpFailure, SessionExpired } from './failure';
import { StdioTransport } from './stdio';
import { currentExchange, type Exchange, openTransport } from './transports';
import type { McpTarget, McpTool } from './types';

const CONNECT_TIMEOUT_MS = 60_000;
const GOODBYE_MS = 1000;

/** Statuses with which a server turns a request away before acting on it. */
const TURNED_AWAY = [401, 403, 413];

/** One session with a server, or one child process. */
export class Connection {
  readonly ready: Promise<void>;
  /** The last tool list, until the server says that it has changed. */
  listed: { tools: McpTool[]; at: number } | undefined;

  private readonly client = new Client({ name: 'forge', version: '1' });
  private transport?: Transport;
  private closed = false;

  constructor(target: McpTarget, onClose: () => void) {
    this.client.onclose = () => {
      this.closed = true;
      onClose();
    };
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.listed = undefined;
    });
    this.ready = this.connect(target);
  }

  /** Sends once. Throws `ErrorAnswer`, `McpFailure`, or the signal's reason after telling the server to stop. */
  async request<T>(request: ClientRequest, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    if (this.closed) throw new SessionExpired();
    const [cancel, over] = [new AbortController(), new AbortController()];
    let lost: McpFailure | undefined;
    // Outside the exchange, so that the notice of cancellation outlives it.
    const stop = (): void => currentExchange.run(undefined, () => cancel.abort('The caller stopped waiting'));
    const exchange: Exchange = {
      over: over.signal,
      resumable: false,
      lose: (reason) => {
        if (over.signal.aborted) return;
        lost = this.brokenOff(reason);
        stop();
      },
    };
    const options = {
      signal: cancel.signal,
      timeout: LONGEST_TIMER_MS,
      onresumptiontoken: () => (exchange.resumable = true),
    };
    signal.throwIfAborted();
    signal.addEventListener('abort', stop);
    try {
      return await currentExchange.run(exchange, () => this.client.request(request, schema, options));
    } catch (error) {
      signal.throwIfAborted();
      throw lost ?? this.explain(error, exchange);
    } finally {
      signal.removeEventListener('abort', stop);
      over.abort();
    }
  }

  /** An error is an answer too. */
  answersPing(withinMs: number): Promise<boolean> {
    return this.request({ method: 'ping' }, EmptyResultSchema, AbortSignal.timeout(withinMs)).then(
      () => true,
      (error: unknown) => error instanceof ErrorAnswer,
    );
  }

  async close(): Promise<void> {
    const { transport } = this.client;
    if (transport instanceof StreamableHTTPClientTransport) {
      // A courtesy: the server forgets the session by itself in time.
      const goodbye = transport.terminateSession().catch(() => undefined);
      await Promise.race([goodbye, delay(GOODBYE_MS, undefined, { ref: false })]);
    }
    await this.client.close();
  }

  private async connect(target: McpTarget): Promise<void> {
    try {
      this.transport = openTransport(target);
      const connecting = this.client.connect(this.transport, { timeout: CONNECT_TIMEOUT_MS });
      const deadline = setTimeout(() => void this.client.close(), CONNECT_TIMEOUT_MS + GOODBYE_MS);
      await connecting.finally(() => clearTimeout(deadline));
    } catch (error) {
      const status = error instanceof StreamableHTTPError ? `status ${error.code}, ` : '';
      const action = 'url' in target ? 'connect to' : 'start';
      throw new McpFailure(
        `Cannot ${action} the MCP server: ${status}${reasonOf(error)}${this.lastWords()}`,
        false,
      );
    }
  }

  private explain(error: unknown, { waitMs }: Exchange): Error {
    if (error instanceof McpError && !this.closed) return new ErrorAnswer(error.message);
    if (neverConnected(error))
      return new McpFailure(`Cannot reach the MCP server: ${reasonOf(error)}`, false);
    if (!(error instanceof StreamableHTTPError)) return this.brokenOff(error);

    const status = error.code ?? 0;
    // The protocol asks for 404, but servers built from the SDK's examples answer 400.
    const unknownSession =
      status === 404 || (status === 400 && /session|not initialized/i.test(error.message));
    if (unknownSession && this.client.transport?.sessionId) return new SessionExpired();
    const body = error.message.replace(/^.*?endpoint: /, '');
    const sent = waitMs === undefined && !TURNED_AWAY.includes(status);
    return new McpFailure(`The MCP server answered ${status}: ${body}`, sent, waitMs);
  }

  private brokenOff(reason: unknown): McpFailure {
    return new McpFailure(`No answer came from the MCP server: ${reasonOf(reason)}${this.lastWords()}`, true);
  }

  private lastWords(): string {
    const program = this.transport instanceof StdioTransport ? this.transport.program : undefined;
    if (program?.refusal) return `. ${program.refusal}`;
    return program?.lastWords ? `. It wrote: ${program.lastWords}` : '';
  }
}
