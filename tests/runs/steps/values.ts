import { overlap, valuesOf } from '../../support/fault-points';
import type { World } from '../../support/world';
import { echo, counter } from './helpers';

const it = test.concurrent;

export function values(world: World): void {
  it('passes variables, input and outputs from step to step', async () => {
    const s = await world.scene({ model: ({ prompt }) => `re: ${prompt}`, tools: { echo } });
    const run = await s.run(
      {
        variables: { order: {}, count: { default: 2 } },
        steps: [
          { id: 'double', set: { n: 'vars.count * 2' } },
          { id: 'ask', prompt: '{{order}} {{previous.n}} {{input.alerts.0.name}}' },
          { id: 'call', tool: 'billing/echo', args: { n: '{{steps.double.n}}', note: '{{steps.ask}}' } },
        ],
      },
      { vars: { order: 'A1', count: '21' }, input: '{"alerts":[{"name":"disk"}]}' },
    );
    expect(run).toMatchObject({
      status: 'succeeded',
      output: { n: 42, note: 're: A1 42 disk' },
      error: null,
    });
    expect(run.path).toEqual(['double', 'ask', 'call']);
    expect(run.visits[1].input.prompt).toBe('A1 42 disk');
  });

  it.each([
    ['quotes, escapes and braces', '5" \\ $& {{y}}'],
    ['a NUL and half a surrogate pair', 'a\0b \ud83d c'],
  ])('a prompt and a tool argument receive %s exactly', async (_, x) => {
    const s = await world.scene({ model: ({ prompt }) => prompt, tools: { echo } });
    const run = await s.run(
      {
        variables: { x: {}, y: { default: 'no' } },
        steps: [
          { id: 'ask', prompt: '{{x}}' },
          { id: 'call', tool: 'billing/echo', args: { whole: '{{x}}', inside: '<{{steps.ask}}>' } },
        ],
      },
      { vars: { x } },
    );
    // Providers refuse half a pair.
    const sent = x.toWellFormed();
    expect(s.prompts).toEqual([sent]);
    expect(s.received('echo')).toEqual([{ whole: x, inside: `<${sent}>` }]);
    expect(run.output).toEqual({ whole: x, inside: `<${sent}>` });
  });

  it('carries a 5 MB input and a 5 MB tool result', async () => {
    const big = 'é'.repeat(5 * 2 ** 19);
    const s = await world.scene({ tools: { echo } });
    const steps = [
      { id: 'call', tool: 'billing/echo', args: { text: '{{input}}' } },
      { id: 'measure', set: { same: 'steps.call.text == input', length: 'size(input)' } },
    ];
    const run = await s.run({ steps }, { input: big });
    expect(run.output).toEqual({ same: true, length: big.length });
  });

  it('keeps now() the same through a visit that waits, for as long as a template says', async () => {
    const s = await world.scene();
    const steps = [
      { id: 'pause', wait: '{{input}}ms' },
      {
        id: 'stamp',
        set: { at: 'now()' },
        approval: true,
        stop: { if: 'timestamp(output.at) != now()', status: 'failed' },
      },
    ];
    const id = await s.begin({ steps }, { input: 20 });
    await s.decideNext(id);
    expect(await s.ended(id)).toMatchObject({
      status: 'succeeded',
      visits: [{ input: { wait: '20ms' } }, {}],
    });
  });

  it('fails a step whose path is missing, naming it', async () => {
    const s = await world.scene();
    const run = await s.run(
      { steps: [{ id: 'ask', prompt: '{{input.customer.name}}' }] },
      { input: { customer: {} } },
    );
    expect(run).toMatchObject({ status: 'failed', error: { code: 'bad_value' } });
    expect(run.error.message).toContain('input.customer.name');
    expect(s.requests).toEqual([]);
  });

  it('refuses to start without a required variable, or with an unknown one', async () => {
    const s = await world.scene();
    await s.define([{ variables: { order: {} }, steps: [counter('a')] }]);
    await expect(s.start()).rejects.toMatchObject({
      code: 'BAD_INPUT',
      message: expect.stringContaining('order'),
    });
    await expect(s.start({ vars: { order: 1, ordr: 2 } })).rejects.toThrow('ordr');
    expect((await s.gql('{ runs { nodes { id } } }')).runs.nodes).toEqual([]);
  });

  it('returns the first run for an idempotency key, however many ask at once', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'ask', prompt: 'once' }] }]);
    const starts = Array.from({ length: 6 }, () => () => s.start({ idempotencyKey: 'k' }));
    const ids = valuesOf(await overlap(world.stack, 'run.accepting', s.workspaceId, starts));
    expect(new Set(ids).size).toBe(1);
    await s.ended(ids[0]!);
    expect(await s.start({ idempotencyKey: 'k' })).toBe(ids[0]);
    expect(s.prompts).toEqual(['once']);
  });
}
