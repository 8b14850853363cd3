import { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  client,
  type ClientConnection,
  type InitializeResponse,
  ndJsonStream,
  type NewSessionResponse,
  type PromptRequest,
  type PromptResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { type Block, isJsonObject, type Json, type JsonObject, messageOf, toText } from '@forge/domain';
import { MAX_MESSAGE_BYTES } from '../limits';
import { usageOf } from './acp-usage';
import {
  CLIENT_INFO,
  NEW_SESSION,
  type PreparedTurn,
  RuntimeFailure,
  type TurnEnd,
  type TurnRequest,
  withHistory,
} from './link';
import { PipedLink } from './piped';

const AUTH_REQUIRED = -32000;
const CANCELLED = { outcome: { outcome: 'cancelled' } } as const;

/** An agent that speaks version 1 of the Agent Client Protocol. It is offered no files and no terminal of Forge's. */
export class AcpLink extends PipedLink {
  private connection?: ClientConnection;
  private sessionId = '';
  /** Null once it has ended. */
  private readonly tools = new Map<string, ToolCallUpdate | null>();
  /** The request that holds up each tool call. */
  private readonly requests = new Map<string, string>();
  private reply = '';
  private afterTool = false;

  async describe(): Promise<string> {
    const { agentInfo: info, agentCapabilities: can } = (await this.connect()).greeting;
    const resumes = can?.sessionCapabilities?.resume ?? can?.loadSession;
    const sessions = resumes
      ? 'It resumes its sessions.'
      : 'It cannot resume a session, so each turn is told the earlier messages.';
    return `ACP agent${info ? ` ${info.name} ${info.version}` : ''}. ${sessions}`;
  }

  async prepare({ input, instructions, history, session }: TurnRequest): Promise<PreparedTurn> {
    const { agent, greeting } = await this.connect();
    const { sessionCapabilities, loadSession } = greeting.agentCapabilities ?? {};
    const place = { cwd: this.target.folder, mcpServers: [] };
    const method = sessionCapabilities?.resume ? 'session/resume' : loadSession ? 'session/load' : undefined;
    let resumed = method && session;
    try {
      if (method && session) await this.request(agent.request(method, { ...place, sessionId: session.id }));
    } catch (error) {
      if (!(error instanceof RuntimeFailure)) throw error;
      this.host.emit({ type: 'note', message: `${NEW_SESSION} ${error.message}` });
      resumed = undefined;
    }
    this.sessionId =
      resumed?.id ?? (await this.request<NewSessionResponse>(agent.request('session/new', place))).sessionId;

    // The protocol has no system prompt.
    const told =
      instructions === (resumed?.instructions ?? '')
        ? ''
        : `<instructions>\n${instructions}\n</instructions>\n\n`;
    const prompt = [{ type: 'text', text: told + withHistory(resumed?.missed ?? history, input) }];
    return { session: this.sessionId, body: { sessionId: this.sessionId, prompt }, repeatableMs: 0 };
  }

  protected begin(body: JsonObject): Promise<string> {
    void this.connection?.agent.request('session/prompt', body as PromptRequest).then(
      (response) => nextTurn().then(() => this.conclude(response)),
      (error: unknown) => {
        if (error instanceof RequestError) this.finish({ status: 'failed', reason: complaintOf(error) });
      },
    );
    return Promise.resolve(this.sessionId);
  }

  protected interrupt(): void {
    this.connection?.agent.notify('session/cancel', { sessionId: this.sessionId }).catch(() => undefined);
  }

  private async connect(): Promise<{ agent: ClientConnection['agent']; greeting: InitializeResponse }> {
    const program = this.spawn();
    const { stdin, stdout } = program.child;
    const stream = ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>, {
      maxMessageBytes: MAX_MESSAGE_BYTES,
    });
    this.connection = client({ name: CLIENT_INFO.name })
      .onNotification('session/update', ({ params }) => {
        // Loading a session replays its history as updates.
        if (this.isUnderWay && params.sessionId === this.sessionId) this.receive(params.update);
      })
      .onRequest('session/request_permission', ({ params, requestId, signal }) => {
        const id = JSON.stringify(requestId);
        signal.addEventListener('abort', () => this.connection?.signal.aborted || this.withdraw(id));
        return this.permit(id, params);
      })
      .connect(stream);
    // Without the connection the process is of no use, and its end says what happened.
    void this.connection.closed.then(() => program.close());

    const { agent } = this.connection;
    const greeting = await this.request<InitializeResponse>(
      agent.request('initialize', {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: {},
        clientInfo: CLIENT_INFO,
      }),
    );
    if (greeting.protocolVersion !== PROTOCOL_VERSION)
      throw new RuntimeFailure(
        `It speaks version ${greeting.protocolVersion} of ACP, and Forge speaks ${PROTOCOL_VERSION}.`,
      );
    return { agent, greeting };
  }

  /** The SDK can hand over an answer before the updates that came ahead of it, so this lets those through first. */
  private async request<T>(request: Promise<T>): Promise<T> {
    const answer = await this.within(
      request.catch((error: unknown) => {
        if (error instanceof RequestError) throw new RuntimeFailure(complaintOf(error));
        return new Promise<never>(() => undefined);
      }),
    );
    return nextTurn(answer);
  }

  private receive(update: SessionUpdate): void {
    const { emit } = this.host;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      const text = (this.afterTool && /\S$/.test(this.reply.slice(-1)) ? '\n\n' : '') + update.content.text;
      this.afterTool = false;
      this.reply += text;
      emit({ type: 'text', text });
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.afterTool = true;
      this.track(update);
    } else if (update.sessionUpdate === 'plan') {
      const steps = update.entries.map(({ content, status }) => `${content} (${status.replace('_', ' ')})`);
      emit({ type: 'note', message: `Its plan: ${steps.join('; ')}` });
    }
  }

  /** An update holds only what has changed. */
  private merged(update: ToolCallUpdate): ToolCallUpdate {
    const changes = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
    return {
      ...this.tools.get(update.toolCallId),
      ...Object.fromEntries(changes),
      toolCallId: update.toolCallId,
    };
  }

  private track(update: ToolCallUpdate): void {
    const id = update.toolCallId;
    const before = this.tools.get(id);
    if (before === null) return;
    const call = this.merged(update);
    const name = before?.title ?? call.title ?? 'tool';
    const ended = call.status === 'completed' || call.status === 'failed';
    this.tools.set(id, ended ? null : call);
    // An agent that has given up waiting need not say so.
    if (ended) this.withdraw(this.requests.get(id) ?? '');
    const args = argsOf(call);
    if (!before) this.host.emit({ type: 'tool', id, name, args });
    // A call can be announced while the model is still writing its arguments.
    else if (args && !isDeepStrictEqual(args, argsOf(before))) this.host.emit({ type: 'args', id, args });
    if (ended)
      this.host.emit({ type: 'result', id, name, failed: call.status === 'failed', text: resultOf(call) });
  }

  private async permit(
    id: string,
    { toolCall, options }: RequestPermissionRequest,
  ): Promise<RequestPermissionResponse> {
    const optionOf = (kind: string): string | undefined =>
      options.find((option) => option.kind === kind)?.optionId;
    let permission = 'refuse';
    if (optionOf('allow_once') === undefined) {
      const message = 'It asked for a permission that cannot be given just once, which was refused.';
      this.host.emit({ type: 'note', message });
    } else {
      this.requests.set(toolCall.toolCallId, id);
      ({ permission } = await this.ask({ id, ...blockOf(this.merged(toolCall)) }));
    }
    const optionId =
      permission === 'stop' ? undefined : optionOf(permission === 'allow' ? 'allow_once' : 'reject_once');
    return optionId === undefined ? CANCELLED : { outcome: { outcome: 'selected', optionId } };
  }

  private conclude(response: PromptResponse): void {
    const usage = usageOf(response);
    if (usage) this.host.emit({ type: 'usage', usage });
    this.finish(endOf(response, this.reply));
  }
}

function complaintOf(error: RequestError): string {
  if (error.code === AUTH_REQUIRED)
    return 'It needs to be signed in on the worker, or given its key under `env`.';
  return `It answered: ${messageOf(error)}${error.data ? ` ${toText(error.data as Json)}` : ''}`;
}

function endOf({ stopReason }: PromptResponse, text: string): TurnEnd {
  if (stopReason === 'end_turn') return { status: 'completed', text };
  if (stopReason === 'cancelled') return { status: 'stopped', reason: 'Its turn was cancelled there.' };
  return {
    status: 'failed',
    reason: `Its turn ended with ${stopReason}.${text && `\nIts last words: ${text}`}`,
  };
}

function argsOf({ rawInput, content }: ToolCallUpdate): JsonObject | undefined {
  if (isJsonObject(rawInput)) return rawInput;
  if (rawInput !== undefined) return { input: rawInput as Json };
  const diffs = content?.filter((part) => part.type === 'diff') ?? [];
  return diffs.length > 0 ? Object.fromEntries(diffs.map(({ path, newText }) => [path, newText])) : undefined;
}

function textOf({ content }: ToolCallUpdate): string {
  const texts = content?.flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  return texts?.join('\n') ?? '';
}

function resultOf(call: ToolCallUpdate): string {
  return textOf(call) || toText((call.rawOutput ?? '') as Json);
}

function blockOf(call: ToolCallUpdate): Omit<Block, 'id'> {
  const { command, ...rest } = argsOf(call) ?? {};
  const title = call.title ?? undefined;
  const reason = textOf(call) || undefined;
  if (typeof command === 'string')
    return {
      action: 'command',
      subject: command,
      reason,
      args: Object.keys(rest).length > 0 ? rest : undefined,
    };
  const changes = call.kind === 'edit' || call.kind === 'delete' || call.kind === 'move';
  return {
    action: call.kind === 'execute' ? 'command' : changes ? 'files' : 'tool',
    subject: title,
    reason,
    args: argsOf(call),
  };
}
