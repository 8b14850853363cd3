import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest, ScriptedReply } from '../../support/model-server';
import { PRICE } from '../definitions';
import type { ModelEntry } from '../evidence';
import type { Dice, ModelFault, Order } from '../plan';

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

/** The model's script, and its log. */
export class Model {
  readonly log: ModelEntry[] = [];
  /** Is given the next call that has no time-out of its own, and keeps its answer waiting. */
  catchNext?: (entry: ModelEntry) => Promise<void>;
  private readonly requestsByTicket = new Map<string, number>();

  constructor(
    private readonly dice: Dice,
    private readonly orders: Map<string, Order>,
  ) {}

  async answer(request: ModelRequest): Promise<ScriptedReply> {
    const [runId = '', ticket = '', place = '', ...quoted] = request.prompt.split(' ');
    const number = this.requestsByTicket.get(ticket) ?? 0;
    this.requestsByTicket.set(ticket, number + 1);
    const order = this.orders.get(ticket);
    const fault = order?.modelFault?.request === number ? order.modelFault.kind : undefined;

    // It always writes as much as it may, which leaves a cap no slack.
    const output = request.body.max_tokens ?? request.body.max_completion_tokens ?? UNLIMITED_TOKENS;
    const refused = fault === '429' || fault === '500';
    const entry: ModelEntry = {
      ...{ runId, ticket, place, fault, turn: request.toolResults.length, quoted: quoted.join(' ') },
      worker: request.headers.authorization?.split(' ')[1] ?? '',
      billedUsd: refused ? 0 : (INPUT_TOKENS * PRICE.input + output * PRICE.output) / 1e6,
    };
    this.log.push(entry);

    const { catchNext } = this;
    if (catchNext && order?.kind !== 'loop' && !fault) {
      this.catchNext = undefined;
      await catchNext(entry);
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
