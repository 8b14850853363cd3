import assert from 'node:assert/strict';
import { hasEnded, RUN_STATUSES, type RunFilter, usesIndex } from '@forge/domain';
import { FindingRuns1798200000049 } from '../../../migrations/1798200000049-finding-runs';
import type { Scene } from '../../support/scene';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { type Figures, repeat, summarize, timed } from '../measuring';
import { pageP95 } from '../pages';

const [STORED, WORKFLOWS, OPEN, INDEXED] = [1_000_000, 20, 30, 5000];

/** The words of the nth newest copy. `import` is in the oldest tenth alone, and `gift` in one of 200. */
const WORDS = `'refund for customer ' || n % 50000 || CASE WHEN n % 200 = 0 THEN ' gift' ELSE '' END
  || CASE WHEN n > ${STORED * 0.9} THEN ' import' WHEN n % 2 = 0 THEN ' paris' ELSE ' berlin' END`;

/**
 * A real run of each workflow is copied over the past year. One copy in 50 has failed, and one in 1,000 was cancelled.
 * What the triggers and the sweep would write for them is written here in bulk, with the indexes built afterwards.
 */
async function copyRuns({ stack }: World, ids: string[]): Promise<void> {
  const failed = 'n % 51 = 0 AND n % 1009 <> 0';
  const changed: Record<string, string> = {
    ...Object.fromEntries(['id', 'root_id', 'first_try_id'].map((column) => [column, 'copy.id'])),
    ...Object.fromEntries(['created_at', 'started_at', 'ended_at'].map((column) => [column, 'copy.at'])),
    lineage: 'ARRAY[copy.id]',
    status: `CASE WHEN n % 1009 = 0 THEN 'cancelled' WHEN ${failed} THEN 'failed' ELSE 'succeeded' END`,
    error: `CASE WHEN ${failed} THEN '{"code": "http_error", "message": "It answered 503."}'::json END`,
    input: `to_json('ORD-' || n || ' ' || ${WORDS})`,
    labels: `json_build_object('order', n::text, 'region', 'region-' || n % 3)`,
  };
  const columns: string[] = Object.keys((await stack.sql('SELECT * FROM runs LIMIT 1'))[0]);
  const indexes = await stack.sql(
    `SELECT indexname, indexdef FROM pg_indexes WHERE tablename IN ('runs', 'run_labels', 'run_index') AND indexname NOT LIKE '%pkey'`,
  );
  await stack.sql(`
    SET LOCAL session_replication_role = replica;
    SET LOCAL maintenance_work_mem = '256MB';
    DROP INDEX ${indexes.map(({ indexname }) => indexname).join()};
    CREATE TEMPORARY TABLE copy ON COMMIT DROP AS
      SELECT n, gen_random_uuid() AS id, now() - n * interval '30 seconds' AS at,
        ('{${ids.join()}}'::uuid[])[1 + n % ${ids.length}] AS source
      FROM generate_series(${STORED}, 1, -1) n;
    CREATE TEMPORARY TABLE source ON COMMIT DROP AS SELECT runs.*, terms FROM runs JOIN run_index ON run_id = id;
    ANALYZE copy, source;
    INSERT INTO runs (${columns.join()}) SELECT ${columns.map((name) => changed[name] ?? `r.${name}`).join()}
      FROM copy JOIN source r ON r.id = source;
    INSERT INTO run_labels SELECT copy.id, workspace_id, at, unnest(ARRAY['order=' || n, 'region=region-' || n % 3])
      FROM copy JOIN source r ON r.id = source;
    INSERT INTO run_index SELECT copy.id, workspace_id, at, CASE WHEN ${failed} THEN 'http_error' END,
        CASE WHEN ${failed} THEN 'ask' END, CASE WHEN ${failed} THEN 'cause' END,
        terms || string_to_array(concat_ws(' ', 'order ord region', n, 'ord-' || n, 'region-' || n % 3, right(copy.id::text, 8), ${WORDS}), ' ')
      FROM copy JOIN source r ON r.id = source;
    ${indexes.map(({ indexdef }) => indexdef).join(';')}`);
  await stack.sql('VACUUM ANALYZE runs, run_labels, run_index');
}

/** Each with its target, and whether it finds anything. */
const SEARCHES: Record<string, [label: string, filter: RunFilter, atMost: number, finds?: false]> = {
  rareLabelMs: ['by a label of one run', { labels: { order: STORED / 2 } }, 100],
  commonLabelMs: ['by a label of a third', { labels: { region: 'region-1' } }, 100],
  twoLabelsMs: ['by both', { labels: { region: 'region-0', order: 3000 } }, 100],
  noLabelMs: ['by a label of none', { labels: { order: 'none' } }, 100, false],
  rareWordMs: ['by a word of one run', { search: `ORD-${STORED / 2}` }, 500],
  someWordMs: ['by a word of one in 200', { search: 'gift' }, 500],
  commonWordMs: ['by a word of all', { search: 'refund' }, 500],
  oldWordMs: ['by a word of the oldest tenth', { search: 'import' }, 500],
  noWordMs: ['by a word of none', { search: 'unicorn' }, 500, false],
  apartWordsMs: ['by common words that never meet', { search: 'paris berlin' }, 500, false],
  openFailuresMs: ['open failures by their code', { error: 'http_error', failure: ['open'] }, 100],
};

/** Takes the migration back and applies it again, so it comes last. */
async function upgrade({ stack }: World, s: Scene): Promise<Figures> {
  const [migration, runner] = [
    new FindingRuns1798200000049(),
    { query: (sql: string) => stack.sql(sql) } as any,
  ];
  await migration.down(runner);
  const upgradeMs = await timed(() => migration.up(runner));
  await stack.sql(
    `UPDATE runs_to_index SET backlog = 0 WHERE run_id IN (SELECT run_id FROM runs_to_index LIMIT ${INDEXED})`,
  );
  const indexMs = await timed(() =>
    until(async () => {
      await s.gql('{ runs(search: "unicorn") { nodes { id } } }');
      return !(await stack.database.finds(
        'SELECT FROM runs_to_index WHERE workspace_id = $1 AND backlog = 0 LIMIT 1',
        [s.workspaceId],
      ));
    }),
  );
  return {
    upgradeS: { label: '1,000,000 runs: queueing them at an upgrade (s)', value: upgradeMs / 1000 },
    indexedPerS: { label: 'Runs indexed a second', value: INDEXED / (indexMs / 1000) },
  };
}

export async function stored(world: World): Promise<Figures> {
  const s = await world.scene();
  const keys = [s.key, (await s.person('member')).key];
  const ids = [];
  for (let n = 0; n < WORKFLOWS; n++) {
    const name = `flow-${n}`;
    ids.push((await s.run({ name, steps: [{ id: 'ask', prompt: 'Hello' }] }, { name })).id);
  }
  await s.define([{ steps: [{ id: 'sign', approval: true }] }]);
  await repeat(OPEN, 5, async () => s.waiting(await s.start()));
  // A search indexes the runs that are to be copied.
  await s.gql('{ runs(search: "hello") { total } }');
  await copyRuns(world, ids);

  const [open, ended] = [false, true].map((over) => RUN_STATUSES.filter((each) => hasEnded(each) === over));
  const { endCursor: after } = (await s.gql('{ runs(first: 200) { pageInfo { endCursor } } }')).runs.pageInfo;
  const pages: Record<string, [label: string, operation: string, variables: object]> = {
    runListMs: ['Runs', 'Runs', {}],
    laterPageMs: ['a later page', 'Runs', { after }],
    runsOfOneMs: ["one workflow's runs", 'Runs', { filter: { of: 'flow-3' } }],
    rareStatusMs: ['by a rare status', 'Runs', { filter: { status: ['cancelled'] } }],
    rareStatusOfOneMs: [
      'by workflow and a rare status',
      'Runs',
      { filter: { of: 'flow-3', status: ['cancelled'] } },
    ],
    twoStatusesMs: ['waiting or cancelled', 'Runs', { filter: { status: ['waiting', 'cancelled'] } }],
    missionLiveMs: ['Mission Control, live', 'MissionRuns', { status: open, isLive: true }],
    missionHistoryMs: ['Mission Control, history', 'MissionRuns', { status: ended, isLive: false }],
    workflowListMs: ['Workflows, with their last runs', 'Runnables', { kind: 'workflow' }],
  };
  const figures: Figures = {};
  for (const [name, [label, filter, atMost, finds]] of Object.entries(SEARCHES)) {
    const p95 = await pageP95(s, keys, 'Runs', { filter, usesIndex: usesIndex(filter) }, finds);
    figures[name] = { label: `1,000,000 runs: ${label}, p95 (ms)`, ...p95, atMost };
  }
  const groups = await repeat(5, 1, () => timed(() => s.gql('{ failures { groups { count counts } } }')));
  figures.failureGroupsMs = {
    label: '1,000,000 runs: 19,600 failures grouped, p50 (ms)',
    ...summarize(groups),
  };
  const exportMs = await timed(async () => {
    const response = await s.download({ path: '/exports/runs.csv?since=34d' });
    assert.ok((await response.text()).split('\n').length > 97_000);
  });
  figures.exportS = { label: '1,000,000 runs: 98,000 of them as CSV (s)', value: exportMs / 1000 };
  for (const [name, [label, operation, variables]] of Object.entries(pages)) {
    const p95 = await pageP95(s, keys, operation, variables);
    figures[name] = { label: `1,000,000 runs: ${label}, p95 (ms)`, ...p95, atMost: 100 };
  }
  return { ...figures, ...(await upgrade(world, s)) };
}
