import { OPEN_RUN_STATUSES } from '@forge/domain';
import { readUncounted } from '../ledger/totals';
import { type Sample, seriesOf, sumBySeries, TOTALS } from '../platform/meter';
import type { Platform } from '../platform/platform';
import { WAIT_REASONS } from '../journal/entities';
import { runSql } from '../platform/sql';
import { countWorkers } from '../platform/workers';

const OPEN = `
  SELECT status AS name, count(*)::float8 AS value FROM runs WHERE ended_at IS NULL AND owner_id IS NULL AND trigger <> 'replay' GROUP BY 1
  UNION ALL SELECT 'approval', count(*) FROM approvals WHERE status = 'pending'
  UNION ALL SELECT v.wait_reason, count(*) FROM runs r JOIN run_visits v ON v.run_id = r.id
    WHERE r.ended_at IS NULL AND v.ended_at IS NULL AND v.wait_reason IS NOT NULL GROUP BY 1
  UNION ALL SELECT 'oldest', extract(epoch FROM now() - min(created_at)) FROM runs WHERE ended_at IS NULL AND status = 'queued'
  UNION ALL SELECT 'unsent', count(*) FROM run_outbox`;

function family(name: string, type: string, help: string, samples: Sample[]): string {
  return [
    `# HELP ${name} ${help}`,
    `# TYPE ${name} ${type}`,
    ...samples.map((sample) => sample.join(' ')),
  ].join('\n');
}

/** Prometheus wants a histogram's buckets in the order of their bounds. */
function inOrder([a]: Sample, [b]: Sample): number {
  const split = (series: string): [string, number] => {
    const [rest = '', bound = '0'] = series.split(/le="([^"]+)"\}$/);
    return [rest, Number(bound.replace('+Inf', 'Infinity'))];
  };
  const [left, right] = [split(a), split(b)];
  return left[0].localeCompare(right[0]) || left[1] - right[1];
}

/** In one snapshot, so that an entry which the sweep is counting is seen once. */
function readTotals(db: Platform['db']): Promise<Sample[]> {
  return db.transaction('REPEATABLE READ', async (manager) => {
    const saved = await runSql<{ series: string; value: number }>(manager, 'TABLE metric_totals', []);
    const samples = saved.map(({ series, value }): Sample => [series, value]);
    return [...sumBySeries([...samples, ...(await readUncounted(manager))])];
  });
}

/** The whole installation's, in Prometheus's text format. Every API gives the same. */
export async function readMetrics({ db }: Platform): Promise<string> {
  const open = await runSql<{ name: string; value: number | null }>(db.manager, OPEN, []);
  const totals = await readTotals(db);
  const now = (name: string): number => open.find((row) => row.name === name)?.value ?? 0;
  const single = (name: string, help: string, value: number): string =>
    family(name, 'gauge', help, [[name, value]]);
  const split = (name: string, help: string, label: string, values: readonly string[]): string =>
    family(
      name,
      'gauge',
      help,
      values.map((value) => [seriesOf(name, { [label]: value }), now(value)]),
    );

  const families = [
    split('forge_runs_open', 'Runs that have not ended', 'status', OPEN_RUN_STATUSES),
    split('forge_waits', 'What open runs are waiting for', 'kind', ['approval', ...WAIT_REASONS]),
    single('forge_oldest_queued_seconds', 'The age of the oldest run that has not started', now('oldest')),
    single(
      'forge_unsent_messages',
      'Starts, decisions and cancellations that Temporal has yet to hear of',
      now('unsent'),
    ),
    single('forge_workers', 'Workers that are alive', await countWorkers(db.manager)),
    ...Object.entries(TOTALS).map(([name, [type, help]]) => {
      return family(name, type, help, totals.filter(([series]) => series.startsWith(name)).sort(inOrder));
    }),
  ];
  return `${families.join('\n')}\n`;
}
