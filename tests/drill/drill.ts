import { Client } from './client';
import { Cluster } from './cluster';
import type { Evidence, Strike } from './evidence';
import { strike } from './faults';
import { Outside } from './outside';
import { Person } from './person';
import { type Dice, diceOf, planWaves, type Size, type Wave } from './plan';
import { readRuns } from './read-runs';
import { Schedules } from './schedules';
import { SecondThoughts } from './second-thoughts';
import { Traffic } from './traffic';

/** How long a wait after the last fault goes on with no accepted run ending. What is open then is the checker's to report. */
const SETTLE_MS = 180_000;
export const SABOTAGED = 'payment-sabotaged';

export class Drill {
  readonly strikes: Strike[] = [];
  private readonly cluster = new Cluster();
  private readonly dice: Dice;
  private readonly waves: Wave[];
  private readonly outside: Outside;
  private client!: Client;
  private traffic!: Traffic;
  private person!: Person;
  private secondThoughts!: SecondThoughts;
  private schedules!: Schedules;

  constructor(
    size: Size,
    private readonly report: (message: string) => void = () => {},
  ) {
    this.dice = diceOf(size.seed);
    this.waves = planWaves(size);
    this.outside = new Outside(
      this.dice,
      this.waves.flatMap(({ orders }) => orders),
    );
  }

  /** Starts everything, takes the runs through the faults, and lets them end. */
  async run(): Promise<void> {
    await this.open();
    const { cluster, outside, client, schedules } = this;
    for (const [index, wave] of this.waves.entries()) {
      this.report(
        `${index + 1} of ${this.waves.length}: ${wave.orders.length} runs, ${wave.faults.join(', ')}`,
      );
      const [strikes] = await Promise.all([
        strike({ cluster, outside, client }, wave, (label) => this.dice(`wave ${index} ${label}`)),
        this.traffic.offer(wave.orders),
      ]);
      this.strikes.push(...strikes);
    }
    this.report('Letting the runs end');
    schedules.noteCalm();
    await this.settle(() => schedules.haveCaughtUp());
    await schedules.pause();
    await this.drain();
    cluster.requireWhole();
  }

  /** Makes one more payment, and wipes Forge's record of the send before the shop answers. Forge then pays again. */
  async sabotage(): Promise<void> {
    this.outside.onEffect = async () => {
      this.outside.onEffect = undefined;
      await this.cluster.stack.sql(
        `UPDATE run_calls SET status = 'ready', sends = 0 WHERE kind = 'tool' AND status = 'started'`,
      );
    };
    await this.traffic.offer([{ ticket: SABOTAGED, kind: 'payment' }]);
    await this.drain();
  }

  async gather(): Promise<Evidence> {
    const { accepted, watches } = this.traffic;
    const { modelLog, effects } = this.outside;
    const { cancellations, retries } = this.secondThoughts;
    return structuredClone({
      runs: await readRuns(this.client),
      approvals: await this.client.all('approvals', '', 'id status'),
      schedules: await this.schedules.read(),
      ...{ accepted, watches, modelLog, effects, cancellations, retries, decisions: this.person.decisions },
    });
  }

  /** What the APIs and the workers wrote. It is for whoever looks into a failure, and no evidence. */
  logs(): string {
    return this.cluster.stack?.logs() ?? '';
  }

  async close(): Promise<void> {
    this.client?.stop();
    await Promise.all([this.cluster.close(), this.outside.close()]);
    await this.client?.stopped();
  }

  private async open(): Promise<void> {
    const { cluster, outside } = this;
    this.report('Starting Postgres, Temporal, two APIs and two workers');
    await outside.open();
    const relayed = this.waves.some(({ faults }) => faults.includes('silencePostgres'));
    await cluster.open(
      { FORGE_AI_BASE_URL: outside.model.url, FORGE_OUTBOUND_ALLOW: outside.receiver.host },
      { relayed },
    );
    this.client = new Client(cluster.stack);
    this.secondThoughts = new SecondThoughts(this.client, this.dice);
    this.traffic = new Traffic(this.client, (order, watch) => this.secondThoughts.consider(order, watch));
    this.person = new Person(this.client, this.dice, outside.effects);
    this.schedules = new Schedules(this.client);
    await this.traffic.open(outside);
    await this.schedules.start();
    this.client.background(this.person.attend());
  }

  private drain(): Promise<void> {
    const open = '{ runs(first: 1, nested: true, status: [queued, running, waiting]) { nodes { id } } }';
    return this.settle(
      async () =>
        this.secondThoughts.open === 0 &&
        (await this.client.gql(open)).runs.nodes.length === 0 &&
        this.person.deciding === 0 &&
        this.traffic.watches.every(({ sawEnd }) => sawEnd),
    );
  }

  private async settle(isSettled: () => Promise<boolean>): Promise<void> {
    let ended = 0;
    let deadline = performance.now() + SETTLE_MS;
    while (!(await isSettled()) && performance.now() < deadline) {
      await this.client.pause(250);
      const endedNow = this.traffic.watches.filter(({ sawEnd }) => sawEnd).length;
      if (endedNow > ended) [ended, deadline] = [endedNow, performance.now() + SETTLE_MS];
    }
  }
}
