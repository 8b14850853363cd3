import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import type { ApiHandle, WorkerHandle } from '../support/stack';
import { until } from '../support/until';
import { gate, type World } from '../support/world';

// What must hold whether Forge reaches Postgres directly or through a pooler.

export interface Processes {
  api: ApiHandle;
  /** The only one that is running. */
  worker: WorkerHandle;
}

const pay = { id: 'pay', tool: 'billing/pay' };

export async function keepsResultsThroughSilence(world: World, { api }: Processes, silence: () => void) {
  const answer = gate<string>();
  const payment = await world.scene({ tools: { pay: () => answer } });
  const thought = await world.scene({ model: () => answer });
  const ids = [
    await payment.begin({ steps: [pay] }),
    await thought.begin({ steps: [{ id: 'ask', prompt: 'Hi' }] }),
  ];
  await until(() => payment.billing.calls.length + thought.requests.length === 2);
  const readiness = () => fetch(`${api.url}/readyz`).then(({ status }) => status);

  silence();
  answer.open('once');
  expect(await readiness()).toBe(503);
  await until(async () => (await readiness()) === 200);
  for (const [index, s] of [payment, thought].entries())
    expect(await s.ended(ids[index]!)).toMatchObject({ status: 'succeeded', output: 'once' });
  expect([payment.billing.calls.length, thought.requests.length]).toEqual([1, 1]);
}

export async function freesTheLockOfAFrozenWorker(world: World, { api, worker }: Processes) {
  const answer = gate<string>();
  const s = await world.scene({ tools: { pay: () => answer } });
  const id = await s.begin({ steps: [pay, { id: 'hear', wait: { event: 'go' } }] });
  await until(() => s.billing.calls.length === 1);
  const waiters = async () =>
    (
      await world.stack.sql(
        `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
      )
    ).length;

  // The worker queues for the lock, and gets it once it is frozen.
  const holder = new Client({ connectionString: world.stack.database.url });
  await holder.connect();
  await holder.query(`BEGIN; SELECT FROM runs WHERE id = '${id}' FOR NO KEY UPDATE`);
  answer.open('paid');
  await until(async () => (await waiters()) === 1);
  await worker.kill('SIGSTOP');
  try {
    const { url } = api;
    const cancels = Promise.all(Array.from({ length: 25 }, () => s.cancel(id, { url })));
    await until(async () => (await waiters()) >= 5);
    // These hold a connection before they ask for the lock.
    const signal = () => s.signal(id, 'go', 1, { url, headers: { 'idempotency-key': randomUUID() } });
    const refusals = await Promise.all(Array.from({ length: 25 }, () => signal().catch(({ code }) => code)));
    expect(new Set(refusals)).toEqual(new Set(['UNAVAILABLE']));
    expect([await s.status(id, { url }), await waiters()]).toEqual(['running', 5]);

    await holder.end();
    expect(await cancels).toEqual(Array(25).fill({ cancelRun: { status: 'cancelled' } }));
  } finally {
    await Promise.all([holder.end(), worker.kill('SIGCONT')]);
  }
  // It still has the answer.
  await until(async () => (await s.read(id)).visits[0].calls[0].text === 'paid');
}
