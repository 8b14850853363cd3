import { hasEnded, RUN_STATUSES } from '@forge/domain';
import type { World } from '../../support/world';
import { type Figures, repeat } from '../measuring';
import { pageP95 } from '../pages';

const [STORED, WORKFLOWS, OPEN] = [1_000_000, 20, 30];

/** A real run of each workflow is copied over the past year. One copy in 50 has failed, and one in 1,000 was cancelled. */
async function copyRuns({ stack }: World, ids: string[]): Promise<void> {
  const changed: Record<string, string> = {
    ...Object.fromEntries(['id', 'root_id', 'first_try_id'].map((column) => [column, 'copy.id'])),
    ...Object.fromEntries(['created_at', 'started_at', 'ended_at'].map((column) => [column, 'copy.at'])),
    lineage: 'ARRAY[copy.id]',
    status: `CASE WHEN n % 1009 = 0 THEN 'cancelled' WHEN n % 51 = 0 THEN 'failed' ELSE 'succeeded' END`,
  };
  const columns: string[] = Object.keys((await stack.sql('SELECT * FROM runs LIMIT 1'))[0]);
  await stack.sql(
    `WITH copy AS MATERIALIZED (
       SELECT n, gen_random_uuid() AS id, now() - n * interval '30 seconds' AS at FROM generate_series($2::int, 1, -1) n)
     INSERT INTO runs (${columns.join()}) SELECT ${columns.map((name) => changed[name] ?? `r.${name}`).join()}
     FROM copy JOIN runs r ON r.id = ($1::uuid[])[1 + n % ${ids.length}]`,
    [ids, STORED],
  );
  await stack.sql('VACUUM ANALYZE runs');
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
  await copyRuns(world, ids);

  const [open, ended] = [false, true].map((over) => RUN_STATUSES.filter((each) => hasEnded(each) === over));
  const { endCursor: after } = (await s.gql('{ runs(first: 200) { pageInfo { endCursor } } }')).runs.pageInfo;
  const pages: Record<string, [label: string, operation: string, variables: object]> = {
    runListMs: ['Runs', 'Runs', {}],
    laterPageMs: ['a later page', 'Runs', { after }],
    runsOfOneMs: ["one workflow's runs", 'Runs', { of: 'flow-3' }],
    rareStatusMs: ['by a rare status', 'Runs', { status: ['cancelled'] }],
    rareStatusOfOneMs: ['by workflow and a rare status', 'Runs', { of: 'flow-3', status: ['cancelled'] }],
    twoStatusesMs: ['waiting or cancelled', 'Runs', { status: ['waiting', 'cancelled'] }],
    missionLiveMs: ['Mission Control, live', 'MissionRuns', { status: open, isLive: true }],
    missionHistoryMs: ['Mission Control, history', 'MissionRuns', { status: ended, isLive: false }],
    workflowListMs: ['Workflows, with their last runs', 'Runnables', { kind: 'workflow' }],
  };
  const figures: Figures = {};
  for (const [name, [label, operation, variables]] of Object.entries(pages)) {
    const value = await pageP95(s, keys, operation, variables);
    figures[name] = { label: `1,000,000 runs: ${label}, p95 (ms)`, value, atMost: 100 };
  }
  return figures;
}
