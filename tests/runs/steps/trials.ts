import type { Scene } from '../../support/scene';
import type { GqlOptions } from '../../support/stack';
import type { World } from '../../support/world';

const it = test.concurrent;

async function tryStep(s: Scene, args: object, edited?: object, options?: GqlOptions) {
  const query = `mutation ($stepId: String!, $edited: String, $runId: ID, $vars: JSON, $input: JSON) {
    tryStep(name: "main", stepId: $stepId, edited: $edited, runId: $runId, vars: $vars, input: $input) { id } }`;
  const text = edited && JSON.stringify({ kind: 'workflow', name: 'main', ...edited });
  return s.ended((await s.gql(query, { ...args, edited: text }, options)).tryStep.id);
}

export function trials(world: World): void {
  it('runs an unsaved step on the values of an earlier run, and shows a side effect without sending it', async () => {
    const s = await world.scene({
      tools: { look: { handler: () => '{"total": 40}', readOnly: true }, pay: () => 'paid' },
    });
    const look = { id: 'look', tool: 'billing/look', args: { order: '{{order}}' } };
    const pay = { id: 'pay', tool: 'billing/pay', args: { amount: '{{steps.look.total}}' } };
    const variables = { order: {} };
    const { id: runId } = await s.run(
      { variables, steps: [look, pay] },
      { vars: { order: 'A1' }, input: 'late' },
    );

    const edited = {
      ...pay,
      args: { ...pay.args, note: '{{order}} {{input}}' },
      approval: { onReject: 'look' },
      goto: 'look',
    };
    const half = { id: 'half', code: 'return [previous.total / 2, Object.keys(steps)]' };
    const typed = { variables, steps: [look, half, edited, { id: 'unfinished', prompt: '' }] };
    expect(await tryStep(s, { stepId: 'pay', runId }, typed)).toMatchObject({
      status: 'succeeded',
      visits: [{ calls: [{ args: { amount: 40, note: 'A1 late' }, sends: 0 }] }],
    });
    expect((await tryStep(s, { stepId: 'half', runId }, typed)).output).toEqual([20, ['look']]);
    expect((await tryStep(s, { stepId: 'look', vars: { order: 'B2' } })).output).toEqual({ total: 40 });
    await expect(tryStep(s, { stepId: 'unfinished', runId }, typed)).rejects.toThrow('cannot be tried yet');
    await expect(tryStep(s, { stepId: 'nope', runId })).rejects.toThrow('has no step nope');

    expect(s.received('pay')).toEqual([{ amount: 40 }]);
    expect(s.received('look')).toEqual([{ order: 'A1' }, { order: 'B2' }]);
    expect((await s.gql('{ runs { nodes { id } } }')).runs.nodes).toEqual([{ id: runId }]);
  });

  it('gives a step in a block the item that failed, and tries a whole block and a step of finally', async () => {
    const s = await world.scene();
    const definition = (...inner: object[]) => ({
      steps: [
        { id: 'rate', set: { n: 10 } },
        { id: 'all', each: [1, 2, 3], onItemError: 'continue', steps: inner },
      ],
      finally: [{ id: 'last', set: { said: 'run.status + string(steps.rate.n)' } }],
    });
    const twice = { id: 'twice', set: { n: 'item * 2' } };
    const { id: runId } = await s.run(
      definition(twice, { id: 'check', code: 'if (item === 2) throw "two"; return 0' }),
    );
    const mended = definition({ id: 'first', code: 'return typeof item' }, twice, {
      id: 'check',
      code: 'return [item, steps.twice.n, steps.rate.n]',
    });
    expect((await tryStep(s, { stepId: 'check', runId }, mended)).output).toEqual([2, 4, 10]);
    expect((await tryStep(s, { stepId: 'first', runId }, mended)).output).toBe('number');
    expect((await tryStep(s, { stepId: 'all', runId }, mended)).output[2].output).toEqual([3, 6, 10]);
    expect((await tryStep(s, { stepId: 'last', runId })).output).toEqual({ said: 'succeeded10' });
  });

  it("trusts no builder's try, and keeps to the runs that they can see", async () => {
    const s = await world.scene({ tools: { look: { handler: () => 'secret', readOnly: true } } });
    const [builder, other] = await Promise.all([s.person('builder'), s.person('builder', 'other')]);
    await s.define([{ kind: 'agent', steps: [{ id: 'look', tool: 'billing/look' }] }]);
    const chat = await s.chat('Hello', undefined, { key: other.key });
    const refused = await tryStep(s, { stepId: 'look' }, undefined, { key: builder.key });
    expect(refused).toMatchObject({
      trusted: false,
      error: { message: expect.stringContaining('when an admin makes it') },
    });
    await expect(s.status(refused.id, { key: other.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(s.retry(refused.id)).rejects.toThrow('a try of one step');
    await expect(
      tryStep(s, { stepId: 'look', runId: chat.id }, undefined, { key: builder.key }),
    ).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
}
