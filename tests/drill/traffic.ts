import { filesOf } from '../definitions/helpers';
import { GqlError } from '../support/stack';
import { deliver } from '../triggers/helpers';
import { type Client, isRefusal } from './client';
import type { Acceptance, Watch } from './evidence';
import type { OpenRuns } from './open-runs';
import type { Outside } from './outside';
import type { Order } from './plan';
import { follow } from './subscriber';

const ORDER_GAP_MS = 80;
/** With this many open, Forge has all the work that it can take, and a longer queue would test nothing more. */
const MOST_OPEN = 40;
/** So that runs which are stuck cannot keep the drill from getting to its checks. */
const LONGEST_GAP_MS = 2000;
const FOLLOWS_ONE_ROUND_IN = 4;

export async function define(client: Client, documents: object[]): Promise<void> {
  const query = 'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files) { items { name } } }';
  await client.gql(query, { files: filesOf(JSON.parse(JSON.stringify(documents))) });
}

/** Asks for runs through each door, and follows some of them as a subscriber. */
export class Traffic {
  readonly accepted: Acceptance[] = [];
  readonly watches: Watch[] = [];
  /** How many orders have been placed and are not accepted yet. */
  asking = 0;
  private hookPath = '';

  constructor(
    private readonly client: Client,
    private readonly outside: Outside,
    private readonly openRuns: OpenRuns,
    private readonly onAccepted: (order: Order, runId: string) => void,
  ) {}

  async open(): Promise<void> {
    const { client, outside } = this;
    const { createWebhook } = await client.gql(
      'mutation ($definition: JSON!) { createWebhook(definition: $definition) { url } }',
      { definition: { name: 'alerts', target: 'alert', message: '{{input.ticket}}' } },
    );
    this.hookPath = new URL(createWebhook.url).pathname;
    outside.onDispatch = (id, runId) => client.background(this.completeIssue(id, runId));
  }

  /** As fast as Forge gets through them. Resolves when the last is placed, whether or not Forge has answered. */
  async offer(orders: Order[]): Promise<void> {
    for (const order of orders) {
      let waited = 0;
      do await this.client.pause(ORDER_GAP_MS);
      while (this.isFull && (waited += ORDER_GAP_MS) < LONGEST_GAP_MS);
      this.asking++;
      this.client.background(this.place(order).finally(() => this.asking--));
    }
  }

  /** Held calls end no runs, and the strike that would free them waits for a model call. */
  private get isFull(): boolean {
    return this.asking + this.openRuns.count >= MOST_OPEN && !this.outside.awaitsModelCall;
  }

  private async place(order: Order): Promise<void> {
    const { client } = this;
    this.outside.prepareFor(order);
    const runId = await this.start(order);
    this.accepted.push({ ticket: order.ticket, kind: order.kind, runId });
    if (!runId) return;
    void this.openRuns.endOf(runId);
    this.onAccepted(order, runId);
    if (order.round % FOLLOWS_ONE_ROUND_IN > 0) return;
    const watch = { runId, events: [], connections: 0, sawEnd: false };
    this.watches.push(watch);
    client.background(follow(client, watch));
  }

  private async start(order: Order): Promise<string | null> {
    const { kind, ticket } = order;
    if (kind === 'inbound') return this.outside.postOffice.deliver(order).then(() => null);
    if (kind === 'alert') return this.postAlert(ticket);
    if (kind === 'issue' || kind === 'handoff') return this.assignIssue(ticket, kind);
    const query = `mutation ($kind: String!, $input: JSON, $ticket: String) {
      startRun(name: $kind, input: $input, idempotencyKey: $ticket) { id } }`;
    return (await this.client.gql(query, { kind, ticket, input: ticket })).startRun.id;
  }

  private postAlert(ticket: string): Promise<string> {
    return this.client.insist(async (url) => {
      const reply = await deliver(url + this.hookPath, { ticket }, { 'idempotency-key': ticket });
      if (reply.code !== 202) throw new GqlError(reply.refusal, {}, reply.code);
      return reply.runId;
    });
  }

  private async assignIssue(title: string, assignee: string): Promise<string | null> {
    const query = `mutation ($title: String!, $assignee: String) {
      createIssue(title: $title, assignee: $assignee) { run { id } } }`;
    return (await this.client.create(title, query, { title, assignee })).createIssue.run?.id ?? null;
  }

  private async completeIssue(id: string, runId: string): Promise<void> {
    const query = `mutation ($id: ID!, $runId: ID) { completeIssue(id: $id, runId: $runId, summary: "Done") { id } }`;
    await this.client.pause(2000);
    await this.client.gql(query, { id, runId }).catch((error: unknown) => {
      // An earlier report has ended the run.
      if (!isRefusal(error) || error.code !== 'GONE') throw error;
    });
  }
}
