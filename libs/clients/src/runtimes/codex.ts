import { isJsonObject, type JsonObject, messageOf, parseJsonText, type Usage } from '@forge/domain';
import { JSONRPCClient, JSONRPCErrorException, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import { z } from 'zod';
import { blockOf } from './codex-elicitation';
import { changesOf, type CodexItem, itemSchema, toolOf } from './codex-items';
import { flag, maybe, text, tokens } from './lenient';
import {
  CLIENT_INFO,
  NEW_SESSION,
  type PreparedTurn,
  RuntimeFailure,
  type Session,
  type TurnRequest,
  withHistory,
} from './link';
import { type Permission, PipedLink } from './piped';

const DECISIONS: Record<Permission, string> = { allow: 'accept', refuse: 'decline', stop: 'cancel' };

const usage = z.object({ inputTokens: tokens, outputTokens: tokens });
const error = maybe(z.object({ message: text }));

/** The fields that Forge reads, of any message. */
const messageSchema = z
  .object({
    userAgent: text,
    threadId: text,
    turnId: text,
    itemId: text,
    delta: text,
    command: text,
    cwd: text,
    reason: text,
    grantRoot: text,
    willRetry: flag,
    error,
    requestId: maybe(z.union([z.string(), z.number()])),
    thread: maybe(z.object({ id: z.string() })),
    turn: maybe(z.object({ id: z.string(), status: text, error })),
    item: maybe(itemSchema),
    tokenUsage: maybe(z.object({ total: usage, last: usage })),
  })
  .catch({});
type Message = z.infer<typeof messageSchema>;

/** Codex's app server: JSON-RPC, a line a message, without the `jsonrpc` field. */
export class CodexLink extends PipedLink {
  /** Each handler is given the id of the request. Any other request gets "method not found". */
  private readonly rpc = new JSONRPCServerAndClient<string>(
    new JSONRPCServer(),
    new JSONRPCClient((message: object) =>
      this.write(`${JSON.stringify({ ...message, jsonrpc: undefined })}\n`),
    ),
    { errorListener: () => undefined },
  );
  private write: (line: string) => void = () => undefined;
  private threadId?: string;
  private turnId?: string;
  private readonly items = new Map<string, CodexItem>();
  private speaking?: string;
  private reply = '';
  /** What the thread had used before this turn. */
  private before?: Usage;

  async describe(): Promise<string> {
    return `Codex app server: ${(await this.connect()).userAgent ?? 'no version given'}`;
  }

  async prepare({ input, instructions, history, session }: TurnRequest): Promise<PreparedTurn> {
    await this.connect();
    const { folder: cwd, model, approvalPolicy, sandbox } = this.target;
    const options = { cwd, model, approvalPolicy, sandbox, developerInstructions: instructions || undefined };
    const resumed = session && (await this.resume(session, options, instructions));
    const threadId = (resumed ?? (await this.request('thread/start', options))).thread?.id;
    if (threadId === undefined) throw new RuntimeFailure('Its reply named no thread.');
    this.threadId = threadId;
    const said = withHistory(resumed && session ? session.missed : history, input);
    return { session: threadId, body: { threadId, input: [{ type: 'text', text: said }] }, repeatableMs: 0 };
  }

  protected async begin(body: JsonObject): Promise<string> {
    this.turnId = (await this.request('turn/start', body)).turn?.id;
    return this.turnId ?? '';
  }

  protected interrupt(): void {
    const { threadId, turnId } = this;
    this.request('turn/interrupt', { threadId, turnId }).catch(() => undefined);
  }

  /** Undefined if a new thread is needed. */
  private async resume(
    { id: threadId, instructions: before }: Session,
    options: object,
    instructions: string,
  ): Promise<Message | undefined> {
    try {
      const resumed = await this.request('thread/resume', { ...options, threadId, excludeTurns: true });
      if (instructions === before) return resumed;
      // A resumed thread ignores `developerInstructions`.
      const text = `These replace your earlier developer instructions:\n\n${instructions || '(None.)'}`;
      const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
      await this.request('thread/inject_items', { threadId, items });
      return resumed;
    } catch (failure) {
      if (!(failure instanceof RuntimeFailure)) throw failure;
      this.host.emit({ type: 'note', message: `${NEW_SESSION} ${failure.message}` });
      return undefined;
    }
  }

  private async connect(): Promise<Message> {
    const program = this.spawn(this.target.args ?? ['app-server']);
    this.write = (line) => program.child.stdin.write(line);
    this.listen();
    program.onLine((line) => {
      const message = parseJsonText(line);
      if (!isJsonObject(message)) return;
      const id = JSON.stringify(message.id ?? null);
      this.rpc.receiveAndSend({ ...message, jsonrpc: '2.0' }, id).catch(() => undefined);
    });
    const greeting = await this.request('initialize', { clientInfo: CLIENT_INFO });
    this.rpc.notify('initialized', undefined);
    return greeting;
  }

  private async request(method: string, params: object): Promise<Message> {
    try {
      return messageSchema.parse(await this.within<unknown>(this.rpc.request(method, params)));
    } catch (failure) {
      throw failure instanceof JSONRPCErrorException
        ? new RuntimeFailure(`It refused ${method}: ${messageOf(failure)}`)
        : failure;
    }
  }

  private listen(): void {
    const { emit } = this.host;
    const on = (method: string, handle: (message: Message, id: string) => unknown): void =>
      this.rpc.addMethod(method, (params: unknown, id) => handle(messageSchema.parse(params), id));
    /** A subagent's thread is heard only when it asks for permission. */
    const onOwn = (method: string, handle: (message: Message) => void): void =>
      on(method, (message) => (message.threadId ?? this.threadId) === this.threadId && handle(message));

    onOwn('item/agentMessage/delta', ({ itemId, delta = '' }) => this.say(itemId, delta));
    on('item/started', ({ item }) => item && this.startItem(item));
    on(
      'item/completed',
      ({ item, threadId = this.threadId }) => item && this.endItem(item, threadId === this.threadId),
    );
    onOwn(
      'thread/tokenUsage/updated',
      ({ tokenUsage, turnId }) => tokenUsage && this.count(tokenUsage, turnId),
    );
    onOwn('turn/started', ({ turn }) => (this.turnId ??= turn?.id));
    onOwn('error', ({ error, willRetry }) => {
      if (willRetry)
        emit({ type: 'note', message: `It is trying again: ${error?.message ?? 'something failed'}` });
    });
    onOwn('turn/completed', ({ turn }) => {
      if (turn?.status === 'completed') this.finish({ status: 'completed', text: this.reply });
      else if (turn?.status === 'interrupted')
        this.finish({ status: 'stopped', reason: 'Its turn was interrupted.' });
      else
        this.finish({
          status: 'failed',
          reason: `Its turn failed: ${turn?.error?.message ?? 'it gave no reason'}`,
        });
    });
    on('serverRequest/resolved', ({ requestId }) => this.withdraw(JSON.stringify(requestId ?? null)));
    on('item/commandExecution/requestApproval', async ({ itemId = '', command, cwd, reason }, id) => {
      const subject = command ?? this.items.get(itemId)?.command;
      const { permission } = await this.ask({ id, action: 'command', subject, cwd, reason });
      return { decision: DECISIONS[permission] };
    });
    on('item/fileChange/requestApproval', async ({ itemId = '', reason, grantRoot }, id) => {
      const args = changesOf(this.items.get(itemId));
      const subject =
        [...Object.keys(args), ...(grantRoot ? [`anything under ${grantRoot}`] : [])].join(', ') || undefined;
      const { permission } = await this.ask({ id, action: 'files', subject, args, reason });
      return { decision: DECISIONS[permission] };
    });
    this.rpc.addMethod('mcpServer/elicitation/request', async (params: unknown, id) => {
      const { permission, values = {} } = await this.ask({
        id,
        ...blockOf(params, [...this.items.values()]),
      });
      return { action: DECISIONS[permission], content: permission === 'allow' ? values : null, _meta: null };
    });
  }

  private say(itemId: string | undefined, delta: string): void {
    const another = this.speaking !== itemId;
    this.host.emit({ type: 'text', text: another && this.reply ? `\n\n${delta}` : delta });
    this.reply = another ? delta : this.reply + delta;
    this.speaking = itemId;
  }

  private startItem(item: CodexItem): void {
    const tool = toolOf(item);
    if (!tool) return;
    this.items.set(item.id, item);
    this.host.emit({ type: 'tool', id: item.id, name: tool.name, args: tool.args });
  }

  private endItem(item: CodexItem, own: boolean): void {
    const { id, type, status } = item;
    const tool = toolOf(item);
    this.items.delete(id);
    if (tool) {
      const failed = status === 'failed' || status === 'declined';
      this.host.emit({
        type: 'result',
        id,
        name: tool.name,
        failed,
        text: tool.text || (failed ? `It ended as ${status}.` : ''),
      });
    } else if (type === 'agentMessage' && own && item.text) {
      if (this.speaking !== id) this.say(id, item.text);
      this.reply = item.text;
    } else if (type === 'contextCompaction') {
      this.host.emit({ type: 'note', message: 'It compacted its context.' });
    }
  }

  /** The total spans the thread, and an update can come twice, or on resuming. */
  private count({ total, last }: NonNullable<Message['tokenUsage']>, turnId = this.turnId): void {
    const now = { input: total.inputTokens, output: total.outputTokens };
    if (!this.isUnderWay || turnId !== this.turnId) return void (this.before = now);
    const before = (this.before ??= {
      input: now.input - last.inputTokens,
      output: now.output - last.outputTokens,
    });
    const used = {
      input: Math.max(0, now.input - before.input),
      output: Math.max(0, now.output - before.output),
    };
    this.host.emit({ type: 'usage', usage: used });
  }
}
