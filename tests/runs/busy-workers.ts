import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until';
import { gate, never, type World } from '../support/world';

const pay = { id: 'pay', tool: 'billing/pay' };
const paid = { pay: () => 'paid' };

export function busyWorkers(world: World): void {
  test("a step's time-out counts no time that it waits for a slot, in a run that it started too", async () => {
    const TIMEOUT_MS = 5000;
    const answer = gate<string>();
    const s = await world.scene({ tools: { ...paid, hog: () => answer } });
    const timeout = `${TIMEOUT_MS}ms`;
    await s.define([
      { name: 'direct', steps: [{ ...pay, approval: true, timeout }] },
      { name: 'child', steps: [{ ...pay, approval: true }] },
      { name: 'caller', steps: [{ id: 'child', call: 'child', timeout }] },
    ]);
    const ids = [await s.start({ name: 'direct' }), await s.start({ name: 'caller' })];
    const approvals = await Promise.all(ids.map((id) => s.pending(id)));
    await Promise.all(world.stack.workers.map((worker) => worker.kill('SIGTERM')));
    await world.stack.startWorker({ FORGE_WORKER_SLOTS: '1' });
    await s.begin({ steps: [{ id: 'hog', tool: 'billing/hog' }] });
    await until(() => s.received('hog').length === 1);

    for (const [approval] of approvals) await s.decide(approval.id, 'approve');
    // It is time itself that must pass.
    await sleep(TIMEOUT_MS + 1000);
    answer.open('done');
    for (const id of ids) expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid' });
    expect(s.received('pay')).toHaveLength(2);
    await world.stack.workers[0]!.kill('SIGKILL');
  });

  test('a worker that is asked to stop finishes its calls and makes no more, until a second signal', async () => {
    const answer = gate<string>();
    const s = await world.scene({
      tools: { pay: () => answer, hang: never },
      model: () => (s.requests.length === 1 ? answer : '{"ok":true}'),
    });
    const payment = await s.begin({ steps: [pay, { ...pay, id: 'again' }] });
    // Its first reply is no JSON, so the same activity would ask again.
    const thought = await s.begin(
      { name: 'think', steps: [{ id: 'ask', prompt: 'Hi', schema: { type: 'object' } }] },
      { name: 'think' },
    );
    const hung = await s.begin(
      { name: 'hang', steps: [{ id: 'hang', tool: 'billing/hang' }] },
      { name: 'hang' },
    );
    await until(() => s.billing.calls.length + s.requests.length === 3);
    const worker = world.stack.workers[0]!;
    void worker.kill('SIGTERM');
    await until(() => worker.output().includes('Calls under way get 2m'));
    answer.open('paid');
    for (const id of [payment, thought])
      await until(async () => (await s.read(id)).visits[0].calls[0].status === 'succeeded');
    expect([s.received('pay').length, s.requests.length, worker.isRunning()]).toEqual([1, 1, true]);

    await until(() => (void worker.kill('SIGTERM'), !worker.isRunning()));
    expect(await worker.exited).toBe(0);
    await s.cancel(hung);
    await world.stack.startWorker();
    expect([(await s.ended(payment)).status, (await s.ended(thought)).output]).toEqual([
      'succeeded',
      { ok: true },
    ]);
    expect([s.received('pay').length, s.requests.length]).toEqual([2, 2]);
  });
}
