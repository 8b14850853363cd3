import { setTimeout as sleep } from 'node:timers/promises';
import { type HttpServer, type Received, type Reply, startHttpServer } from '../support/http-server';
import { type McpTestServer, startMcpServer } from '../support/mcp-server';
import {
  type ModelRequest,
  type ModelServer,
  type ScriptedReply,
  startModelServer,
} from '../support/model-server';
import { gate } from '../support/world';
import { PRICE } from './definitions';
import type { Effect, ModelEntry } from './evidence';
import type { Dice, ModelFault, Order } from './plan';

const INPUT_TOKENS = 10;
/** What the model writes when it is given no limit. */
const UNLIMITED_TOKENS = 100_000;

/** What each fault makes of an answer. A broken stream has already carried the answer's tool calls. */
const SPOIL: Record<ModelFault, (reply: ScriptedReply) => ScriptedReply> = {
  429: () => ({ status: 429, headers: { 'retry-after': '1' } }),
  500: () => ({ status: 500 }),
  cut: (reply) => ({ ...reply, cut: true }),
  hang: (reply) => ({ ...reply, hang: true }),
};

export type Args = Pick<Effect, 'ref' | 'amount' | 'run'>;

/** Of an HTTP step's request, or of the post that assigns an issue. */
export function argsOfBody(body: string): Args {
  const { data, ...args } = JSON.parse(body);
  return data ? { ref: `${data.issue.title}/handoff/1`, amount: 0, run: data.runId } : args;
}

/** Keeps calls unanswered, so that a fault is sure to land on work in flight. */
export interface Hold {
  /** From `catchModelCall` on, the first model call that has no time-out of its own. */
  caught?: ModelEntry;
  catchModelCall(): void;
  release(): void;
}

/** The model, the MCP server and the receiver of requests and dispatched issues. Each keeps a log of its own. */
export class Outside {
  readonly modelLog: ModelEntry[] = [];
  readonly effects: Effect[] = [];
  model!: ModelServer;
  shop!: McpTestServer;
  receiver!: HttpServer;
  /** Runs before the shop answers. */
  onEffect?: (effect: Effect) => Promise<void>;
  onDispatch?: (issueId: string, runId: string) => void;
  private readonly requestsByTicket = new Map<string, number>();
  private released?: Promise<void>;
  private onModelCall?: (entry: ModelEntry) => void;

  constructor(
    private readonly dice: Dice,
    private readonly orders: Order[],
  ) {}

  async open(): Promise<void> {
    const effect = (tool: string) => (args: Args) => this.carryOut({ ...args, tool, at: Date.now() });
    this.model = await startModelServer((request) => this.answer(request));
    this.shop = await startMcpServer({
      lookup: { handler: () => 'found', readOnly: true },
      ...Object.fromEntries(['pay', 'ship', 'refund'].map((tool) => [tool, effect(tool)])),
    });
    this.receiver = await startHttpServer((request) => this.receive(request));
  }

  /** Side effects are carried out at once, and answered on release. */
  hold(): Hold {
    const released = gate();
    this.released = released;
    const hold: Hold = {
      catchModelCall: () => void (this.onModelCall = (entry) => (hold.caught = entry)),
      release: () => released.open(),
    };
    return hold;
  }

  async close(): Promise<void> {
    await Promise.all([this.model?.close(), this.shop?.close(), this.receiver?.close()]);
  }

  /** It always acts first, whatever it then answers. */
  private async receive({ path, body }: Received): Promise<Reply> {
    // A sender that is killed can leave a request without its body.
    if (!body) return { status: 400 };
    const args = argsOfBody(body);
    const isFirst = !this.effects.some(({ ref }) => ref === args.ref);
    const order = this.orders.find(({ ticket }) => args.ref.startsWith(`${ticket}/`));
    const lateStatus = isFirst ? order?.lateStatus : undefined;
    const { data } = JSON.parse(body);
    if (data) this.onDispatch?.(data.issue.id, data.runId);
    await this.carryOut({ ...args, tool: path.slice(1) || 'handoff', at: Date.now(), lateStatus });
    return { status: lateStatus ?? 202 };
  }

  private async carryOut(effect: Effect): Promise<string> {
    this.effects.push(effect);
    await this.onEffect?.(effect);
    await sleep(this.dice(effect.ref) * 300);
    await this.released;
    return 'done';
  }

  private async answer(request: ModelRequest): Promise<ScriptedReply> {
    const [runId = '', ticket = '', place = '', ...quoted] = request.prompt.split(' ');
    const number = this.requestsByTicket.get(ticket) ?? 0;
    this.requestsByTicket.set(ticket, number + 1);
    const order = this.orders.find((each) => each.ticket === ticket);
    const fault = order?.modelFault?.request === number ? order.modelFault.kind : undefined;

    // It always writes as much as it may, which leaves a cap no slack.
    const output = request.body.max_tokens ?? request.body.max_completion_tokens ?? UNLIMITED_TOKENS;
    const refused = fault === '429' || fault === '500';
    const entry: ModelEntry = {
      ...{ runId, ticket, place, fault, turn: request.toolResults.length, quoted: quoted.join(' ') },
      worker: request.headers.authorization?.split(' ')[1] ?? '',
      billedUsd: refused ? 0 : (INPUT_TOKENS * PRICE.input + output * PRICE.output) / 1e6,
    };
    this.modelLog.push(entry);

    if (this.onModelCall && order?.kind !== 'loop' && !fault) {
      this.onModelCall(entry);
      this.onModelCall = undefined;
      await this.released;
    }
    await sleep(this.dice(`${ticket} ${number}`) * 200);
    const reply = { ...replyTo(entry, request.index), usage: { input: INPUT_TOKENS, output } };
    return fault ? SPOIL[fault](reply) : reply;
  }
}

function replyTo({ ticket, place, turn }: ModelEntry, index: number): ScriptedReply {
  const calls = {
    'serve/1': [
      { name: 'shop/lookup', args: { ticket } },
      { name: 'shop/refund', args: { ref: `${ticket}/refund/1`, amount: 10 } },
    ],
    'lead/1': [{ name: 'agent/clerk', args: { input: ticket } }],
  }[place];
  const call = calls?.[turn];
  return call ? { toolCalls: [call] } : { chunks: ['answer-', String(index)] };
}
