import type { World } from '../../support/world';

const it = test.concurrent;

export function structuredOutput(world: World): void {
  const schema = { type: 'object', required: ['n'], properties: { n: { type: 'number' } } };

  it('asks again with the errors, and reads JSON out of its wrapping', async () => {
    const replies = ['{"n": "one"}', '<think>{"n": 0}</think>Here:\n```json\n{"n": 1}\n```'];
    const s = await world.scene({ model: () => replies.shift()! });
    expect((await s.run({ steps: [{ id: 'ask', prompt: 'count', schema }] })).output).toEqual({ n: 1 });
    expect(s.prompts[1]).toMatch(/does not fit the schema: .*n.*number/);
  });

  it('gives up after a bounded number of tries', async () => {
    const s = await world.scene({ model: () => 'no' });
    expect((await s.run({ steps: [{ id: 'ask', prompt: 'count', schema }] })).error.code).toBe(
      'invalid_output',
    );
    expect(s.requests).toHaveLength(3);
  });
}
