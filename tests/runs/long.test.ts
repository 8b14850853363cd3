import { useWorld } from '../support/world';

const world = useWorld();
const MINUTES_5 = 300_000;

async function continuedAsNew(id: string) {
  const { raw, runId } = await world.stack.temporal.workflow.getHandle(id).describe();
  return raw.workflowExecutionInfo?.firstRunId !== runId;
}

test.concurrent(
  'a loop of 2,000 steps finishes',
  async () => {
    const s = await world.scene();
    const count = {
      id: 'count',
      set: { n: 'has(steps.count) ? steps.count.n + 1 : 1' },
      goto: { to: 'count', if: 'visits < 2000' },
    };
    const id = await s.begin({ limits: { maxSteps: 2000, timeout: '1h' }, steps: [count] });
    expect(await s.ended(id, MINUTES_5)).toMatchObject({
      status: 'succeeded',
      output: { n: 2000 },
      visitCount: 2000,
    });
    expect(await continuedAsNew(id)).toBe(true);
  },
  MINUTES_5,
);

test.concurrent(
  'a fan-out continues as new part-way, and does each item once',
  async () => {
    const s = await world.scene({ tools: { work: ({ n }) => n } });
    const items = Array.from({ length: 1100 }, (_, n) => n);
    const steps = [
      { id: 'all', each: '{{input}}', concurrency: 10, tool: 'billing/work', args: { n: '{{item}}' } },
    ];
    const id = await s.begin({ steps }, { input: items });
    expect((await s.ended(id, MINUTES_5)).output.map(({ output }: any) => output)).toEqual(items);
    expect(s.billing.calls).toHaveLength(items.length);
    expect(await continuedAsNew(id)).toBe(true);
  },
  MINUTES_5,
);

test.concurrent(
  'a tool loop continues as new part-way, and makes each call once',
  async () => {
    const [turns, width] = [20, 60];
    const s = await world.scene({
      tools: { work: ({ n }) => n },
      model: ({ toolResults: { length: done } }) =>
        done === turns * width
          ? `${done} done`
          : { toolCalls: Array.from({ length: width }, (_, n) => ({ name: 'work', args: { n: done + n } })) },
    });
    const id = await s.begin({ kind: 'agent', tools: ['billing/work'] });
    expect((await s.ended(id, MINUTES_5)).output).toBe('1200 done');
    expect([s.requests.length, s.billing.calls.length]).toEqual([turns + 1, turns * width]);
    expect(await continuedAsNew(id)).toBe(true);
  },
  MINUTES_5,
);
