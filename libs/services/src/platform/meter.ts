import { messageOf } from '@forge/domain';
import type { Logger } from '@forge/host';
import type { DataSource, EntityManager } from 'typeorm';
import { runSql } from './sql';

const FLUSH_MS = 2000;
const BUCKETS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, Infinity];

export const TOTALS = {
  forge_runs_ended_total: ['counter', 'Runs that have ended'],
  forge_run_queue_seconds: ['histogram', "From a run's acceptance to its start"],
  forge_model_call_seconds: ['histogram', "How long runs' model calls took"],
  forge_model_tokens_total: ['counter', 'Tokens of all paid calls'],
  forge_spend_usd_total: ['counter', 'What all paid calls cost, where that is known'],
} as const;

type Labels = Record<string, string>;

export function seriesOf(name: string, labels: Labels = {}): string {
  const escape = (value: string): string => value.replace(/[\\"]/g, '\\$&').replace(/\p{Cc}/gu, ' ');
  const pairs = Object.entries(labels).map(([label, value]) => `${label}="${escape(value)}"`);
  return pairs.length > 0 ? `${name}{${pairs.join(',')}}` : name;
}

export type Sample = [series: string, value: number];

/** Those of one series, added up. */
export function sumBySeries(samples: Iterable<Sample>): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [series, value] of samples) sums.set(series, (sums.get(series) ?? 0) + value);
  return sums;
}

export async function addToTotals(manager: EntityManager, samples: Iterable<Sample>): Promise<void> {
  const sums = sumBySeries(samples);
  // In one order, so that two processes cannot deadlock.
  await runSql(
    manager,
    `INSERT INTO metric_totals SELECT * FROM unnest($1::text[], $2::float8[]) ORDER BY 1
     ON CONFLICT (series) DO UPDATE SET value = metric_totals.value + excluded.value`,
    [[...sums.keys()], [...sums.values()]],
  );
}

/** Adds what this process counts to totals in Postgres, so that any API has every worker's. A crash loses two seconds of it. */
export class Meter {
  private unsaved = new Map<string, number>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly db: DataSource,
    private readonly log: Logger,
  ) {}

  record(name: keyof typeof TOTALS, labels: Labels, value: number): void {
    if (TOTALS[name][0] === 'counter') return this.add(seriesOf(name, labels), value);
    const upToBound = seriesOf(`${name}_bucket`, { ...labels, le: '' }).slice(0, -'"}'.length);
    for (const bound of BUCKETS)
      this.add(`${upToBound}${bound === Infinity ? '+Inf' : bound}"}`, Number(value <= bound));
    this.add(seriesOf(`${name}_sum`, labels), value);
    this.add(seriesOf(`${name}_count`, labels), 1);
  }

  /** It never throws. What could not be saved goes with the next. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    const batch = this.unsaved;
    [this.timer, this.unsaved] = [undefined, new Map<string, number>()];
    if (batch.size === 0) return;
    try {
      await addToTotals(this.db.manager, batch);
    } catch (error) {
      this.log.debug(`Could not save metrics: ${messageOf(error)}`);
      for (const [series, value] of batch) this.add(series, value);
    }
  }

  private add(series: string, value: number): void {
    this.unsaved.set(series, (this.unsaved.get(series) ?? 0) + value);
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }
}
