import assert from 'node:assert/strict';
import { type Client, createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import type { Scene } from '../support/scene';
import type { World } from '../support/world';

/** Follows runs over one socket that stays open, as the console does. */
export class Watcher {
  private readonly socket: Client;

  constructor({ stack }: World, { key }: Scene) {
    this.socket = createClient({
      url: `${stack.url.replace(/^http/, 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${key}` },
      lazy: false,
    });
  }

  /** Waits for the run to succeed. */
  async output(id: string): Promise<unknown> {
    const query = 'subscription ($id: ID!) { runEnded(id: $id) { status output } }';
    let last: any;
    for await (const { data } of this.socket.iterate({ query, variables: { id } })) last = data;
    assert.equal(last.runEnded.status, 'succeeded');
    return last.runEnded.output;
  }

  /** Waits for the run's first event of this type. */
  async event(id: string, type: string): Promise<{ approvalId: string }> {
    const query = 'subscription ($id: ID!) { runEvents(id: $id) { events { type approvalId } } }';
    for await (const { data } of this.socket.iterate<any>({ query, variables: { id } })) {
      const event = data.runEvents.events.find((each: any) => each.type === type);
      if (event) return event;
    }
    throw new Error(`The run ended with no ${type} event.`);
  }

  async close(): Promise<void> {
    await this.socket.dispose();
  }
}
