import { gate } from '../support/world';
import type { Client } from './client';

const LOOK_MS = 400;
const OPEN = 'nested: true, status: [queued, running, waiting]';

/** Knows which runs are open, from one list that is read again and again. That costs far less than following each. */
export class OpenRuns {
  /** How many of those that were awaited have ended. */
  ended = 0;
  private listed = 0;
  private readonly awaited = new Map<string, ReturnType<typeof gate<void>>>();

  constructor(private readonly client: Client) {}

  /** Those that were asked for. */
  get count(): number {
    return this.awaited.size;
  }

  /** Also counts schedules' runs, co-agents and clean-ups. */
  async areNone(): Promise<boolean> {
    return this.count + this.listed === 0 && (await this.list()).size === 0;
  }

  endOf(runId: string): Promise<void> {
    if (!this.awaited.has(runId)) this.awaited.set(runId, gate());
    return this.awaited.get(runId)!;
  }

  async watch(): Promise<never> {
    for (;;) {
      // One that is accepted while the list is read may be missing from it.
      const known = [...this.awaited];
      const open = await this.list();
      this.listed = open.size;
      for (const [id, end] of known.filter(([id]) => !open.has(id))) {
        this.awaited.delete(id);
        this.ended++;
        end.open();
      }
      await this.client.pause(LOOK_MS);
    }
  }

  /** A few of them, with what they wait for. */
  async describe(): Promise<string> {
    const { runs } = await this.client.gql(
      `{ runs(first: 5, ${OPEN}) { nodes { name status waitingFor { message } } } }`,
    );
    const each = runs.nodes.map(
      ({ name, status, waitingFor }: any) => `${name} (${waitingFor[0]?.message ?? status})`,
    );
    return each.join(', ') || 'no run';
  }

  private async list(): Promise<Set<string>> {
    const open = await this.client.all('runs', OPEN, 'id');
    return new Set(open.map(({ id }) => id));
  }
}
