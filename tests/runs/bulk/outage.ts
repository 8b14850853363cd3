import { Client } from 'pg';
import { Bulk } from '../../support/bulk';
import { hold } from '../../support/fault-points';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { openShop } from './shop';

interface Outage {
  runs: number;
  /** How many of them fail after a payment that may have gone through. */
  doubtful: number;
  /** The operation's workflow is lost along with the worker. It needs a quick sweep. */
  losesWorkflow: boolean;
}

/** Returns how long its parts took, and how many calls the kill cut off. */
export async function recoversFromAnOutage(world: World, { runs, doubtful, losesWorkflow }: Outage) {
  const { stack } = world;
  const every = Math.floor(runs / doubtful);
  const orders = Array.from({ length: runs }, (_, index) => index + 1);
  const isDoubtful = (order: number) => order % every === 0 && order <= every * doubtful;
  const shop = await openShop(world, isDoubtful);
  const { s } = shop;
  const ids = await shop.order(orders);
  shop.state.isDown = false;

  const began = Date.now();
  const bulk = await Bulk.preview(s, 'retry', { of: 'main' });
  const previewMs = Date.now() - began;
  const safe = runs - doubtful;
  expect((await bulk.read()).counts).toMatchObject({ total: runs, ready: safe, risky: doubtful });

  // The operation waits at the middle run for this lock, and is then held with that run's retry written but not committed.
  const middle = ids.filter((_, index) => !isDoubtful(index + 1))[Math.floor(safe / 2)];
  const holder = new Client({ connectionString: stack.database.url });
  await holder.connect();
  await holder.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [`forge:retry:${middle}`]);
  await bulk.start();
  await bulk.when(({ counts }) => counts.done === Math.floor(safe / 2), undefined, 60_000 + 200 * runs);
  // The run before it has committed, and no other transaction of the operation's can be at this point.
  const written = hold(stack, 'run.accepted', s.workspaceId);
  await holder.end();
  await written.reached();
  await Promise.all(stack.workers.map((worker) => worker.kill('SIGKILL')));
  written.release();
  if (losesWorkflow) await stack.temporal.workflow.getHandle(`bulk-${bulk.id}`).terminate();
  await stack.startWorker();

  // A call that the kill cut off asks a person, who looks at the receiver's log.
  let cutOff = 0;
  const asked = '{ approvals(status: pending) { nodes { id stepId run { vars } } } }';
  const { counts } = await until(
    async () => {
      for (const { id, stepId, run } of (await s.gql(asked)).approvals.nodes) {
        cutOff++;
        await s.decide(id, shop.received(`/${stepId}`).includes(run.vars.order) ? 'takeAsDone' : 'approve');
      }
      const now = await bulk.read();
      return (
        now.status === 'finished' &&
        now.counts.retriesSucceeded + now.counts.retriesFailed === now.counts.done &&
        now
      );
    },
    { timeoutMs: 60_000 + 200 * runs },
  );
  const totalMs = Date.now() - began;

  expect(counts).toMatchObject({ done: safe, retriesSucceeded: safe, heldBack: doubtful, skipped: 0 });
  expect((await bulk.runs('heldBack')).map(({ runId }) => ids.indexOf(runId) + 1)).toEqual(
    orders.filter(isDoubtful),
  );
  expect(shop.received('/reserve')).toEqual(orders);
  expect(shop.received('/pay')).toEqual(orders);
  expect((await s.gql('{ runs(trigger: [retry]) { total } }')).runs.total).toBe(safe);
  return { previewMs, totalMs, cutOff };
}
