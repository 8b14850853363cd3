import { freePort, isApiReady } from '@forge/host';
import { withHermes } from '../engines/helpers';
import { hold } from '../support/fault-points';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, type World } from '../support/world';

const pay = { id: 'pay', tool: 'billing/pay' };
const paid = { pay: () => 'paid' };

/** Needs a quick sweep. */
export function lostWorkflows(world: World): void {
  /** Returns once the run has another. */
  async function terminate(id: string) {
    const workflow = world.stack.temporal.workflow.getHandle(id);
    const { runId } = await workflow.describe();
    await workflow.terminate();
    await until(async () => (await workflow.describe()).runId !== runId);
  }

  test('a start and a decision that Temporal never heard are sent by the sweep', async () => {
    const s = await world.scene({ tools: paid });
    await s.define([{ steps: [{ ...pay, approval: true }] }]);
    const cutOff = await world.stack.startApi(
      { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` },
      '/healthz',
    );

    const id = await s.start({}, { url: cutOff.url });
    await s.decideNext(id, 'approve', {}, { url: cutOff.url });
    expect((await s.ended(id)).status).toBe('succeeded');
    expect(s.billing.calls).toHaveLength(1);
    await until(() => cutOff.output().includes('The sweep will send this wake'));
    await cutOff.kill('SIGKILL');
  });

  test('a run goes on when its workflow, or one above it, is terminated, and a child cancelled in Temporal ends', async () => {
    const s = await world.scene({ tools: paid });
    await s.define([
      {
        name: 'inner',
        steps: [
          { ...pay, id: 'before' },
          { ...pay, approval: true },
        ],
      },
      { name: 'middle', steps: [{ id: 'inner', call: 'inner' }] },
      { steps: [pay, { id: 'middle', call: 'middle' }] },
    ]);
    const [id, other] = [await s.start(), await s.start({ name: 'middle' })];
    const [[approval], [abandoned]] = [await s.pending(id), await s.pending(other)];
    const inner = world.stack.temporal.workflow.getHandle(approval.runId);
    const first = (await inner.describe()).runId;
    await terminate(id);
    await until(async () => (await inner.describe()).runId !== first);
    await terminate(approval.runId);
    await s.decide(approval.id, 'approve');
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', path: ['pay', 'middle'] });

    await world.stack.temporal.workflow.getHandle(abandoned.runId).cancel();
    expect((await s.ended(abandoned.runId)).status).toBe('cancelled');
    expect(s.billing.calls).toHaveLength(4);
  });

  test("an item's child runs on through the termination of its parent, and is resumed after its own", async () => {
    const s = await world.scene({ tools: paid });
    await s.define([{ name: 'child', steps: [pay, { id: 'ask', approval: true }] }]);
    const id = await s.begin({ steps: [{ id: 'all', each: [1], call: 'child' }] });
    const [approval] = await s.pending(id);
    await terminate(id);
    await until(() =>
      world.stack.database.finds('SELECT FROM runs WHERE id = $1 AND wakes_parent', [approval.runId]),
    );
    await terminate(approval.runId);
    await s.decide(approval.id, 'approve');
    expect([(await s.ended(id)).status, s.billing.calls.length]).toEqual(['succeeded', 1]);
  });

  describe('a step whose workflow is lost just as it gives up', () => {
    async function endedAfterLoss(s: Scene, fail: () => Promise<string>) {
      const givingUp = hold(world.stack, 'step.givingUp', s.workspaceId);
      const id = await fail();
      await givingUp.reached();
      await terminate(id);
      await until(() => givingUp.count() === 2).finally(givingUp.release);
      return s.ended(id);
    }

    test("does not make a runtime's turn again after a time-out", async () => {
      const { s, hermes } = await withHermes(world, 'C');
      hermes.onRun = never;
      const retry = { attempts: 2, delay: '10ms' };
      await s.define([
        { name: 'flow', steps: [{ id: 'do', agent: 'main', prompt: 'Go', timeout: '4s', retry }] },
      ]);
      const { error } = await endedAfterLoss(s, () => s.start({ name: 'flow' }));
      expect([error.code, hermes.runs.length]).toEqual(['timeout', 1]);
    });

    test('does not let its model go on past a call that a person chose to fail', async () => {
      const s = await world.scene({ tools: { pay: never }, model: () => ({ toolCalls: [{ name: 'pay' }] }) });
      const { error } = await endedAfterLoss(s, async () => {
        const id = await s.begin({ kind: 'agent', tools: ['billing/pay'] }, { input: 'go' });
        await until(() => s.billing.calls.length === 1);
        await s.billing.restart();
        await s.decideNext(id, 'reject');
        return id;
      });
      expect([error.code, s.requests.length, s.billing.calls.length]).toEqual(['unknown_outcome', 1, 1]);
    });
  });

  test('a worker leaves alone the runs that another has moved elsewhere, and resumes them if they come back', async () => {
    const { stack } = world;
    const s = await world.scene();
    const id = await s.begin({ steps: [{ id: 'ask', approval: true }] });
    const [approval] = await s.pending(id);
    const workflow = stack.temporal.workflow.getHandle(id);
    const { runId: first } = await workflow.describe();
    await stack.sql(`WITH moved AS (UPDATE temporal_namespaces SET in_use = false)
    INSERT INTO temporal_namespaces (id, in_use, recovering) VALUES ('elsewhere', true, true)`);
    await until(() => stack.logs().includes('moved this database to a different Temporal'));
    expect([await isApiReady(stack.url), (await workflow.describe()).runId]).toEqual([false, first]);
    await until(async () => (await s.read(id)).waitingFor[0].kind === 'temporal');

    await stack.sql(`DELETE FROM temporal_namespaces WHERE id = 'elsewhere'`);
    await until(() => isApiReady(stack.url));
    expect((await stack.temporal.workflow.getHandle(id, first).describe()).status.name).toBe('TERMINATED');
    await s.decide(approval.id, 'approve');
    expect((await s.ended(id)).status).toBe('succeeded');
  });

  test('a branch and a clean-up go on when their workflows are terminated', async () => {
    const s = await world.scene({ tools: paid });
    const asking = (id: string) => ({ ...pay, id, approval: true });
    const parallel = { a: [{ ...pay, undo: { tool: pay.tool, approval: true } }], b: [asking('ask')] };
    const id = await s.begin({ steps: [{ id: 'both', parallel, stop: { status: 'failed' } }] });
    for (const stepId of ['ask', 'pay.undo']) {
      const [approval] = await s.pending(id);
      expect(approval.stepId).toBe(stepId);
      await terminate(approval.runId);
      await s.decide(approval.id, 'approve');
    }
    expect([(await s.cleanedUp(id)).status, s.billing.calls.length]).toEqual(['succeeded', 3]);
  });

  test('a run whose workflow keeps being terminated says so', async () => {
    const s = await world.scene();
    const id = await s.begin({ steps: [{ id: 'ask', approval: true }] });
    const [approval] = await s.pending(id);
    await world.stack.sql(
      `INSERT INTO lost_workflows SELECT $1, n::text, now() - n * interval '5 hours' FROM generate_series(1, 8) n`,
      [id],
    );
    await terminate(id);
    expect(await s.status(id)).toBe('waiting');
    await world.stack.temporal.workflow.getHandle(id).terminate();
    expect(await s.ended(id)).toMatchObject({
      status: 'failed',
      error: { code: 'lost', message: expect.stringContaining('resumed 5 times in a day') },
    });
    expect((await s.approval(approval.id)).status).toBe('withdrawn');
  });
}
