import { until } from '../../support/until';
import type { Scene } from '../../support/scene';
import type { World } from '../../support/world';

const it = test.concurrent;

async function logOf(s: Scene, id: string, number: number, item?: number) {
  const query =
    'query ($id: ID!, $number: Int!, $item: Int) { run(id: $id) { visit(number: $number, item: $item) { log } } }';
  return (await s.gql(query, { id, number, item })).run.visit.log;
}

export function code(world: World): void {
  it('reads the run, keeps long numbers, and shows each log and the line that failed', async () => {
    const s = await world.scene();
    const steps = [
      { id: 'ids', code: 'console.log("got", input.ids.length);\nreturn new Set(input.ids);' },
      { id: 'next', each: '{{steps.ids}}', code: 'console.log(item);\nreturn `${item + BigInt(vars.by)}`;' },
      { id: 'broken', code: 'console.log("before");\nreturn previous.nope.length;', onError: 'report' },
      { id: 'report', code: 'return [steps.next.map(({ output }) => output), error];' },
    ];
    const input = '{"ids": [12345678901234567890, 12345678901234567890, 12345678901234567892]}';
    const run = await s.run({ variables: { by: { default: 1 } }, steps }, { input });
    expect(run.output).toEqual([
      ['12345678901234567891', '12345678901234567893'],
      "Line 2: TypeError: cannot read property 'length' of undefined",
    ]);
    expect(run.visits[2].error.code).toBe('code_error');
    const logs = [logOf(s, run.id, 1), logOf(s, run.id, 2, 1), logOf(s, run.id, 3), logOf(s, run.id, 4)];
    expect(await Promise.all(logs)).toEqual(['got 3', '12345678901234567892', 'before', null]);
  });

  it('keeps its result while a model that is asked about it has to be tried again', async () => {
    let asked = 0;
    const s = await world.scene({
      model: () => (asked++ ? '{"holds": true, "reason": "Yes"}' : { status: 503 }),
    });
    const retry = { attempts: 3, delay: '10ms' };
    const run = await s.run({
      steps: [{ id: 'draw', code: 'return Math.random()', stop: { when: 'it is a number' }, retry }],
    });
    expect(run).toMatchObject({ status: 'succeeded', visits: [{ attempt: 2 }] });
    expect(s.prompts).toEqual([0, 1].map(() => expect.stringContaining(String(run.output))));
  });

  it('runs other code while endless code is under way, and fails greedy code alone', async () => {
    const s = await world.scene();
    await s.define([
      { name: 'endless', steps: [{ id: 'spin', code: 'for (;;);' }] },
      {
        name: 'greedy',
        steps: [{ id: 'eat', code: 'const all = [];\nfor (;;) all.push(new Uint8Array(1e8));' }],
      },
    ]);
    expect((await s.ended(await s.start({ name: 'greedy' }))).error.message).toContain(
      'more memory than the limit',
    );
    // Between them they have 20 s of work, for two places.
    const endless = await Promise.all([1, 2, 3, 4].map(() => s.start({ name: 'endless' })));
    await until(async () =>
      (await Promise.all(endless.map((id) => s.status(id)))).every((status) => status !== 'queued'),
    );
    expect(await s.run({ steps: [{ id: 'quick', code: 'return 1 + 1' }] })).toMatchObject({ output: 2 });
    expect(await Promise.all(endless.map((id) => s.status(id)))).toContain('running');
    await Promise.allSettled(endless.map((id) => s.cancel(id)));
  });
}
