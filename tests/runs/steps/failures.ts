import { until } from '../../support/until';
import type { World } from '../../support/world';
import { echo } from './helpers';

const it = test.concurrent;

export function failures(world: World): void {
  it('retries a tool error as told, then takes the error path', async () => {
    const s = await world.scene({ tools: { pay: () => Promise.reject(new Error('card declined')) } });
    const run = await s.run({
      steps: [
        {
          id: 'pay',
          tool: 'billing/pay',
          retry: { attempts: 3, delay: '10ms' },
          onError: 'report',
          stop: true,
        },
        { id: 'report', set: { why: 'error' } },
      ],
    });
    expect(s.received('pay')).toHaveLength(3);
    expect(run).toMatchObject({
      status: 'succeeded',
      recovered: true,
      output: { why: 'card declined (attempt 3)' },
    });
  });

  it('does not repeat a failed tool that has no retry', async () => {
    const s = await world.scene({ tools: { pay: () => Promise.reject(new Error('card declined')) } });
    const run = await s.run({ steps: [{ id: 'pay', tool: 'billing/pay' }] });
    expect(run.error).toEqual({ code: 'tool_error', message: 'Step pay: card declined' });
    expect(s.received('pay')).toHaveLength(1);
  });

  it('shows which retry it waits for', async () => {
    const s = await world.scene({ model: () => ({ status: 503 }) });
    const id = await s.begin({ steps: [{ id: 'ask', prompt: 'hi', retry: { attempts: 2, delay: '1h' } }] });
    expect((await s.waiting(id)).waitingFor).toMatchObject([
      {
        kind: 'retry',
        message:
          'Waiting to make attempt 2 at step ask. The model provider answered 503: Scripted failure 503',
      },
    ]);
  });

  it('times an attempt out, hangs up on the model and tries again', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { text: 'half', hang: true } : 'whole'));
    const run = await s.run({
      steps: [{ id: 'ask', prompt: 'hi', timeout: '5s', retry: { attempts: 3, delay: '10ms' } }],
    });
    expect(run).toMatchObject({ status: 'succeeded', output: 'whole' });
    expect(run.visits[0].calls[0]).toMatchObject({ status: 'abandoned', error: { code: 'timeout' } });
    await until(() => s.requests[0]!.aborted);
  });

  it('retries freely while a server is down, as nothing was sent', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    await s.billing.stop();
    const id = await s.begin({
      steps: [{ id: 'pay', tool: 'billing/pay', retry: { attempts: 10, delay: '200ms' } }],
    });
    await until(async () => (await s.read(id)).visits[0]?.attempt > 1);
    await s.billing.restart();
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'paid' });
    expect(s.received('pay')).toHaveLength(1);
  });

  it('serves a wait once, though what follows it is retried', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? { status: 500 } : '{"holds": true, "reason": "so"}'));
    const { id } = await s.run({ steps: [{ id: 'rest', wait: '2s', stop: { when: 'it is time' } }] });
    const { events } = await world.stack.temporal.workflow.getHandle(id).fetchHistory();
    const timers = events!.flatMap((event) => event.timerStartedEventAttributes?.startToFireTimeout ?? []);
    const totalMs = timers.reduce(
      (sum, { seconds, nanos }) => sum + Number(seconds) * 1000 + (nanos ?? 0) / 1e6,
      0,
    );
    expect([s.requests.length, totalMs <= 2000 + 1000 + 50]).toEqual([2, true]);
  });

  it('names the tool that was meant', async () => {
    const s = await world.scene({ tools: { refund: echo } });
    const run = await s.run({ steps: [{ id: 'pay', tool: 'billing/refnd' }] });
    expect(run.error.message).toBe(
      'Step pay: There is no tool billing/refnd. Did you mean "billing/refund"?',
    );
  });
}
