import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { createHook, deliver, ECHO } from '../../triggers/helpers';
import { type Figures, repeat, summarize } from '../measuring';

const [QUEUED, PROBES, MODEL_MS, SCHEDULES] = [1500, 7, 200, 500];
const PATIENCE = { timeoutMs: 600_000 };

async function countOf({ stack }: World, from: string, params?: unknown[]): Promise<number> {
  return (await stack.sql(`SELECT count(*)::int FROM ${from}`, params))[0].count;
}

/** One workspace's runs, one at a time, while another's webhook has a backlog. */
export async function fairness(world: World): Promise<Figures> {
  const { stack } = world;
  const model = () => sleep(MODEL_MS, 'Done');
  const [busy, other] = [await world.scene({ model }), await world.scene({ model })];
  for (const s of [busy, other]) await s.define([{ steps: [{ id: 'ask', prompt: 'Go' }] }]);
  const [burstUrl, probeUrl] = [await createHook(busy), await createHook(other)];
  const open = () => countOf(world, 'runs WHERE workspace_id = $1 AND ended_at IS NULL', [busy.workspaceId]);

  // With no worker, so that all of them are queued at once.
  await stack.workers[0]!.kill();
  let sent = 0;
  await repeat(QUEUED, 20, () => deliver(burstUrl, { alert: ++sent }));
  await until(async () => (await countOf(world, 'run_outbox')) === 0, PATIENCE);
  await stack.startWorker();
  await until(async () => (await open()) <= QUEUED - 50, PATIENCE);

  const times = await repeat(PROBES, 1, async () => {
    const { runId } = await deliver(probeUrl, { alert: ++sent });
    assert.equal((await other.ended(runId, PATIENCE.timeoutMs)).status, 'succeeded');
    const sql = 'SELECT extract(epoch FROM ended_at - created_at)::float8 AS seconds FROM runs WHERE id = $1';
    return (await stack.sql(sql, [runId]))[0].seconds as number;
  });
  const left = await open();
  await until(async () => (await open()) === 0, PATIENCE);
  return {
    behindBacklogSeconds: {
      label: "Beside 1,500 queued: another workspace's run, p50 (s)",
      ...summarize(times),
    },
    behindBacklogWorstSeconds: { label: 'The slowest of seven (s)', value: Math.max(...times), atMost: 2 },
    backlogLeft: { label: 'Still open after the seventh', value: left, atLeast: 1 },
  };
}

/** None catches up, so each is missed if Forge takes its own queue for an outage. */
export async function schedules(world: World): Promise<Figures> {
  const s = await world.scene();
  // The first whole minute that leaves time to make them all.
  const due = new Date(Math.ceil((Date.now() + 30_000) / 60_000) * 60_000);
  const cron = `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
  const schedule = { kind: 'schedule', target: 'main', cron, catchUp: 'never' };
  await s.define([ECHO, ...Array.from({ length: SCHEDULES }, (_, n) => ({ ...schedule, name: `due-${n}` }))]);
  assert.ok(Date.now() < due.getTime(), 'They took too long to make');

  const firings = `schedule_firings f LEFT JOIN runs r ON r.id = f.run_id WHERE f.due_at = $1`;
  const count = (condition: string) => countOf(world, `${firings} AND (${condition})`, [due]);
  await until(
    async () => (await count(`f.status = 'missed' OR r.ended_at IS NOT NULL`)) === SCHEDULES,
    PATIENCE,
  );
  const seconds = (Date.now() - due.getTime()) / 1000;
  return {
    schedulesRun: {
      label: '500 schedules due in one minute: runs that succeeded',
      value: await count(`r.status = 'succeeded'`),
      atLeast: SCHEDULES,
    },
    schedulesSeconds: { label: 'Until the last had ended (s)', value: seconds },
  };
}
