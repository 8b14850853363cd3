import { Admin } from './admin';
import { BulkRetries } from './bulk-retries';
import { Client } from './client';
import { Cluster } from './cluster';
import type { Evidence, Strike } from './evidence';
import { strike } from './faults';
import { OpenRuns } from './open-runs';
import { Outside } from './outside';
import { Person } from './person';
import { type Dice, diceOf, planWaves, type Size, type Wave } from './plan';
import { readRuns } from './read-runs';
import { sabotage } from './sabotage';
import { Schedules } from './schedules';
import { SecondThoughts } from './second-thoughts';
import { Traffic } from './traffic';

/** How long a wait after the last fault goes on with no accepted run ending. What is open then is the checker's to report. */
const SETTLE_MS = 180_000;
const REPORT_MS = 15_000;

interface Pace {
  /** How long a worker may be silent before its steps go to another. */
  workerTimeoutMs: number;
  /** How often each schedule is due, and the mailbox is looked at. */
  slotMs: number;
}

/** Forge's default time-out, and schedules that leave most of the machine to the runs that were asked for. */
export const FULL_PACE: Pace = { workerTimeoutMs: 10_000, slotMs: 20_000 };

export class Drill {
  readonly strikes: Strike[] = [];
  private readonly cluster = new Cluster();
  private readonly dice: Dice;
  private readonly waves: Wave[];
  private readonly outside: Outside;
  private client!: Client;
  private admin!: Admin;
  private openRuns!: OpenRuns;
  private traffic!: Traffic;
  private person!: Person;
  private secondThoughts!: SecondThoughts;
  private bulkRetries!: BulkRetries;
  private schedules!: Schedules;

  constructor(
    size: Size,
    private readonly pace: Pace,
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
    const { cluster, outside, client, traffic, schedules } = this;
    const target = { cluster, outside, client, workerTimeoutMs: this.pace.workerTimeoutMs };
    for (const [index, wave] of this.waves.entries()) {
      const { orders, faults } = wave;
      this.report(`${index + 1} of ${this.waves.length}: ${orders.length} runs, ${faults.join(', ')}`);
      const dice = (label: string) => this.dice(`wave ${index} ${label}`);
      // Early, so that most of the wave's runs keep the machine busy while Forge recovers.
      const early = Math.floor(orders.length * (0.1 + dice('delay') * 0.2));
      await traffic.offer(orders.slice(0, early));
      const [strikes] = await Promise.all([strike(target, wave, dice), traffic.offer(orders.slice(early))]);
      this.strikes.push(...strikes);
    }
    this.report('Letting the runs end');
    this.bulkRetries.isLastBatch = true;
    schedules.noteCalm();
    await this.settle(() => schedules.haveCaughtUp());
    await schedules.pause();
    await this.drain();
    cluster.requireWhole();
  }

  /** Breaks Forge in several ways, after the faults, and lets the runs that show it end. */
  async sabotage(): Promise<void> {
    const { client, outside, traffic } = this;
    await sabotage({ client, outside, traffic, stack: this.cluster.stack, drain: () => this.drain() });
  }

  async gather(): Promise<Evidence> {
    const { accepted, watches } = this.traffic;
    const { cancellations, retries } = this.secondThoughts;
    return structuredClone({
      runs: await readRuns(this.client),
      approvals: await this.client.all('approvals', '', 'id status'),
      schedules: await this.schedules.read(),
      bulkRetries: this.bulkRetries.operations,
      mailboxLog: await this.admin.readMailboxLog(),
      ...(await this.outside.logs()),
      ...{ accepted, watches, cancellations, retries, strikes: this.strikes },
      ...{ decisions: this.person.decisions, reconnections: this.admin.reconnections },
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
    const { cluster, outside, dice } = this;
    this.report('Starting Postgres, Temporal, two APIs and two workers');
    await outside.open();
    const faults = this.waves.flatMap((wave) => wave.faults);
    await cluster.open(
      { ...outside.settings, FORGE_WORKER_TIMEOUT: String(this.pace.workerTimeoutMs / 1000) },
      { postgres: faults.includes('silencePostgres'), temporal: faults.includes('silenceTemporal') },
    );
    const client = (this.client = new Client(cluster.stack));
    this.admin = new Admin(client, cluster.stack, outside);
    this.openRuns = new OpenRuns(client);
    this.secondThoughts = new SecondThoughts(client, dice, outside, this.openRuns);
    this.bulkRetries = new BulkRetries(client, this.openRuns);
    this.traffic = new Traffic(client, outside, this.openRuns, (order, runId) =>
      order.kind === 'claim' ? this.bulkRetries.consider(runId) : this.secondThoughts.consider(order, runId),
    );
    this.person = new Person(client, dice, outside);
    this.schedules = new Schedules(client, this.pace.slotMs);
    await this.admin.setUp(this.pace.slotMs);
    await this.traffic.open();
    await this.schedules.start();
    for (const each of [this.person, this.admin, this.bulkRetries]) client.background(each.attend());
    client.background(this.openRuns.watch());
  }

  /** In this order, as each can add to what comes after it. */
  private async drain(): Promise<void> {
    const { traffic, secondThoughts, bulkRetries, openRuns, person } = this;
    await this.settle(await this.admin.askForLook());
    await this.settle(
      async () =>
        traffic.asking === 0 &&
        secondThoughts.open === 0 &&
        bulkRetries.open === 0 &&
        (await openRuns.areNone()) &&
        person.deciding === 0 &&
        traffic.watches.every(({ sawEnd }) => sawEnd),
    );
  }

  private async settle(isSettled: () => Promise<boolean>): Promise<void> {
    let { ended } = this.openRuns;
    let deadline = performance.now() + SETTLE_MS;
    let reportAt = performance.now() + REPORT_MS;
    while (!(await isSettled()) && performance.now() < deadline) {
      await this.client.pause(400);
      if (performance.now() > reportAt) {
        reportAt += REPORT_MS;
        this.report(`Still open: ${await this.openRuns.describe()}`);
      }
      if (this.openRuns.ended > ended)
        [ended, deadline] = [this.openRuns.ended, performance.now() + SETTLE_MS];
    }
  }
}
