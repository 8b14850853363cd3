import type { Scene } from '../../support/scene';
import { until } from '../../support/until';
import { gate, type World } from '../../support/world';
import { addSpare, modelCalls } from './helpers';

const it = test.concurrent;

export function availability(world: World): void {
  const ask = { id: 'ask', prompt: '{{input}}' };
  const DOWN = { status: 503 };
  const startWith = (s: Scene, input: string) => s.start({ input });

  it('rides out an outage that outlasts the usual three tries, and says what it waits for', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length <= 3 ? DOWN : 'back'));
    await s.define([{ steps: [ask] }]);
    const id = await startWith(s, 'hi');
    const wait = await until(async () =>
      (await s.read(id)).waitingFor.find(({ message }: any) => /attempt [34]/.test(message)),
    );
    expect(wait).toMatchObject({
      kind: 'retry',
      message: expect.stringContaining('answered 503'),
      until: expect.any(String),
    });
    expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: 'back' });
  });

  it('gives up quickly in a chat, in a run under it too, and at once when told to wait long', async () => {
    const s = await world.scene({ model: () => DOWN });
    await s.define([
      { name: 'child', steps: [{ id: 'ask', prompt: 'hi' }] },
      { steps: [{ id: 'call', call: 'child' }] },
    ]);
    expect((await s.ended((await s.chat('hi')).id)).status).toBe('failed');
    expect(s.requests).toHaveLength(3);
    s.answer(() => ({ status: 429, headers: { 'retry-after': '120' } }));
    expect((await s.ended((await s.chat('hi')).id)).error.message).toContain('429');
    expect(s.requests).toHaveLength(4);
  });

  it('goes to the fallbacks in order, shows which answered, and comes back', async () => {
    const s = await world.scene({ model: () => DOWN });
    await addSpare(world, s, 'locked', () => ({ status: 401 }));
    await addSpare(world, s, 'spare', () => 'from the spare', { price: { input: 100, output: 200 } });
    await s.defineModel({ fallback: ['locked', 'spare'] });
    const run = await s.run({ steps: [ask] }, { input: 'hi' });
    expect(run).toMatchObject({ output: 'from the spare', costUsd: 0.002, visits: [{ attempt: 1 }] });
    expect(await modelCalls(s, run.id)).toMatchObject([
      { status: 'failed', model: { name: 'small', inPlaceOf: null } },
      { status: 'failed', model: { name: 'locked' } },
      { status: 'succeeded', model: { name: 'spare', provider: 'gateway', inPlaceOf: 'small' } },
    ]);
    s.answer(() => 'its own');
    expect((await s.ended(await startWith(s, 'hi'))).output).toBe('its own');
  });

  it('waits for the model when the prompt does not fit its fallback', async () => {
    const s = await world.scene();
    s.answer(() => (s.requests.length === 1 ? DOWN : 'back'));
    await addSpare(world, s, 'spare', () => 'from the spare', { contextWindow: 100 });
    await s.defineModel({ fallback: 'spare' });
    expect(await s.run({ steps: [ask] }, { input: 'word '.repeat(200) })).toMatchObject({ output: 'back' });
  });

  it('pays nothing for an outage that is reported inside the stream', async () => {
    const s = await world.scene();
    const events = [{ error: { type: 'overloaded_error', message: 'Overloaded' } }];
    s.answer(() => (s.requests.length === 1 ? { events } : 'back'));
    await s.defineModel({ price: { input: 100, output: 200 } });
    const run = await s.run({ limits: { spendUsd: 1 }, steps: [ask] }, { input: 'hi' });
    expect(run).toMatchObject({ output: 'back', costUsd: 0.002 });
  });

  it('does not fall back from a wrong key', async () => {
    const s = await world.scene({ model: () => ({ status: 401 }) });
    const spare = await addSpare(world, s, 'spare', () => 'ok');
    await s.defineModel({ fallback: 'spare' });
    expect((await s.run({ steps: [ask] }, { input: 'hi' })).error.message).toContain(
      'Check FORGE_AI_API_KEY',
    );
    expect(spare()).toEqual([]);
  });

  it('holds a cap across a fallback', async () => {
    const s = await world.scene({ model: () => DOWN });
    const capped = { limits: { spendUsd: 0.5 }, steps: [ask] };
    await addSpare(world, s, 'spare', () => 'ok');
    await s.defineModel({ fallback: 'spare' });
    await expect(s.begin(capped)).rejects.toThrow(/spare.* has no price/);
    const spare = await addSpare(world, s, 'spare', () => 'ok', { price: { input: 0, output: 1000 } });
    expect(await s.run(capped, { input: 'hi' })).toMatchObject({ error: { code: 'spend_cap' }, costUsd: 0 });
    expect(spare()).toEqual([]);
  });

  it('makes no more calls at once than a model allows, in order, and holds no activity for those that wait', async () => {
    const answers = gate();
    let [open, most] = [0, 0];
    const s = await world.scene({ modelFields: { limits: { concurrency: 1 } } });
    s.answer(async () => {
      most = Math.max(most, ++open);
      await answers;
      open--;
      return 'ok';
    });
    await s.define([{ steps: [ask] }]);
    const first = await startWith(s, 'first');
    await until(() => s.requests.length === 1);
    const waiting: string[] = [];
    for (const input of ['cancelled', 'second', 'third']) {
      waiting.push(await startWith(s, input));
      const { waitingFor } = await s.waiting(waiting.at(-1)!);
      expect(waitingFor).toMatchObject([
        { kind: 'model', message: expect.stringContaining('the model small') },
      ]);
    }
    await until(
      async () =>
        (await world.stack.temporal.workflow.getHandle(waiting[1]!).describe()).raw.pendingActivities
          ?.length === 0,
    );
    await s.cancel(waiting.shift()!);
    answers.open();
    for (const id of [first, ...waiting]) expect((await s.ended(id)).status).toBe('succeeded');
    expect([most, s.prompts]).toEqual([1, ['first', 'second', 'third']]);
  });

  it('makes no more calls in a minute than a model allows, and meanwhile uses its fallback', async () => {
    const s = await world.scene({ modelFields: { limits: { requestsPerMinute: 2 } } });
    const steps = [{ id: 'all', prompt: '{{item}}', each: ['a', 'b', 'c'] }];
    const id = await s.begin({ steps });
    await s.waiting(id);
    await until(() => s.requests.length === 2);
    expect((await s.read(id)).waitingFor).toMatchObject([{ kind: 'model' }]);

    await addSpare(world, s, 'spare', () => 'spare');
    await s.defineModel({ limits: { requestsPerMinute: 2 }, fallback: 'spare' });
    expect((await s.run({ steps })).output).toMatchObject(Array(3).fill({ output: 'spare' }));
    expect(s.requests).toHaveLength(2);

    // The minute passes, and the next call to come finds room for the one that was first in line.
    await world.stack.sql(
      `UPDATE model_permits SET used_at = used_at - interval '1 minute' WHERE workspace_id = $1`,
      [s.workspaceId],
    );
    expect((await s.run({ steps: [ask] }, { input: 'next' })).output).toBe('ok');
    expect((await s.ended(id, 30_000)).output).toMatchObject(Array(3).fill({ output: 'ok' }));
  });
}
