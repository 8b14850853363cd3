import type { Client } from './client';
import { scheduleDefinitions, SCHEDULES } from './definitions';
import type { ScheduleRecord } from './evidence';
import { define } from './traffic';

/** Starts the schedules, stops them, and reads their histories. */
export class Schedules {
  private readonly firstDue = new Map<string, number>();
  private calmAt = 0;

  constructor(
    private readonly client: Client,
    private readonly everyMs: number,
  ) {}

  async start(): Promise<void> {
    await define(this.client, scheduleDefinitions(this.everyMs));
    for (const { name } of SCHEDULES)
      this.firstDue.set(name, Date.parse((await this.trigger(name)).nextRuns[0]));
  }

  /** Call it when the last fault is over. */
  noteCalm(): void {
    this.calmAt = Date.now();
  }

  /** Pausing skips the slots that still wait their turn, so it must not come before this. */
  async haveCaughtUp(): Promise<boolean> {
    const names = SCHEDULES.filter(({ catchUp }) => catchUp === 'always').map(({ name }) => name);
    const histories = await Promise.all(names.map((name) => this.firings(name)));
    return histories.every((all) =>
      all.some(({ dueAt, runId }) => runId && dueAt > this.calmAt - this.everyMs),
    );
  }

  async pause(): Promise<void> {
    for (const { name } of SCHEDULES)
      await this.client.gql(`mutation { pauseTrigger(kind: schedule, name: "${name}") { id } }`);
  }

  read(): Promise<ScheduleRecord[]> {
    return Promise.all(
      SCHEDULES.map(async ({ name, catchUp }) => ({
        name,
        everyMs: this.everyMs,
        firstDueAt: this.firstDue.get(name)!,
        pausedAt: Date.parse((await this.trigger(name)).pausedAt),
        caughtUpTo: catchUp === 'always' ? this.calmAt : null,
        firings: await this.firings(name),
      })),
    );
  }

  private async trigger(name: string) {
    return (await this.client.gql(`{ trigger(kind: schedule, name: "${name}") { nextRuns pausedAt } }`))
      .trigger;
  }

  private async firings(name: string): Promise<ScheduleRecord['firings']> {
    const all = await this.client.all('firings', `name: "${name}"`, 'dueAt status reason run { id }');
    return all.map(({ dueAt, run, ...rest }) => ({
      ...rest,
      dueAt: Date.parse(dueAt),
      runId: run?.id ?? null,
    }));
  }
}
