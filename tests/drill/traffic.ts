import { filesOf } from '../definitions/helpers';
import { GqlError } from '../support/stack';
import { deliver } from '../triggers/helpers';
import { type Client, isRefusal } from './client';
import { definitions } from './definitions';
import type { Acceptance, Watch } from './evidence';
import type { Outside } from './outside';
import type { Order } from './plan';
import { follow } from './subscriber';

export const ORDER_GAP_MS = 120;

export async function define(client: Client, documents: object[]): Promise<void> {
  const query = 'mutation ($files: [FileInput!]!) { applyDefinitions(files: $files) { items { name } } }';
  await client.gql(query, { files: filesOf(JSON.parse(JSON.stringify(documents))) });
}

/** Asks for runs through each door, and follows every one that is accepted. */
export class Traffic {
  readonly accepted: Acceptance[] = [];
  readonly watches: Watch[] = [];
  private hookPath = '';

  constructor(
    private readonly client: Client,
    private readonly onAccepted: (order: Order, watch: Watch) => void,
  ) {}

  async open(outside: Outside): Promise<void> {
    const { client } = this;
    await define(client, definitions({ shopUrl: outside.shop.url, receiverUrl: outside.receiver.url }));
    const { createWebhook } = await client.gql(
      'mutation ($definition: JSON!) { createWebhook(definition: $definition) { url } }',
      { definition: { name: 'alerts', target: 'alert', message: '{{input.ticket}}' } },
    );
    this.hookPath = new URL(createWebhook.url).pathname;
    outside.onDispatch = (id, runId) => client.background(this.completeIssue(id, runId));
  }

  /** At a steady pace, whether or not Forge is answering. Resolves when all have been accepted. */
  async offer(orders: Order[]): Promise<void> {
    const { client } = this;
    await Promise.all(
      orders.map(async (order, index) => {
        await client.pause(index * ORDER_GAP_MS);
        const runId = await this.start(order);
        this.accepted.push({ ticket: order.ticket, kind: order.kind, runId });
        if (!runId) return;
        const watch = { runId, events: [], connections: 0, sawEnd: false };
        this.watches.push(watch);
        client.background(follow(client, watch));
        this.onAccepted(order, watch);
      }),
    );
  }

  private async start({ kind, ticket }: Order): Promise<string | null> {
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
