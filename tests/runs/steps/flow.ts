import type { World } from '../../support/world';
import { counter } from './helpers';

const it = test.concurrent;

export function flow(world: World): void {
  it('loops by CEL and stops with a reason', async () => {
    const s = await world.scene();
    const run = await s.run({
      steps: [
        { ...counter('count'), goto: [{ to: 'count', if: 'visits < 3' }, { to: 'end' }] },
        counter('skipped'),
        {
          id: 'end',
          set: { n: 'steps.count.n' },
          stop: { if: 'output.n == 3', status: 'failed', reason: 'Got {{output.n}}' },
        },
        counter('unreached'),
      ],
    });
    expect(run.path).toEqual(['count', 'count', 'count', 'end']);
    expect(run).toMatchObject({
      status: 'failed',
      output: { n: 3 },
      error: { code: 'stopped', message: 'Got 3' },
    });
  });

  it('has the model judge plain words, and records why', async () => {
    const drafts = ['It is your fault', 'We are sorry'];
    const s = await world.scene({
      model: ({ prompt }) =>
        prompt.startsWith('Condition')
          ? JSON.stringify({ holds: prompt.includes('your fault'), reason: 'I read it' })
          : drafts.shift()!,
    });
    const run = await s.run({
      steps: [{ id: 'draft', prompt: 'Write', goto: [{ to: 'draft', when: 'it blames them' }] }],
    });
    expect(run.output).toBe('We are sorry');
    expect(run.visits.map((visit: any) => visit.conditions)).toEqual([
      [{ kind: 'goto', to: 'draft', held: true, reason: 'I read it' }],
      [{ kind: 'goto', to: 'draft', held: false, reason: 'I read it' }],
    ]);
    expect(run.visits[0].calls.map((call: any) => call.purpose)).toEqual(['turn', 'goto']);
  });

  it('ends a runaway loop at its limit', async () => {
    const s = await world.scene();
    const run = await s.run({ limits: { maxSteps: 7 }, steps: [{ ...counter('spin'), goto: 'spin' }] });
    expect(run).toMatchObject({ status: 'failed', visitCount: 7, error: { code: 'step_limit' } });
    expect(run.error.message).toContain('limit of 7 steps');
  });

  it('says until when it waits, and ends at the time-out of the run', async () => {
    const s = await world.scene();
    const id = await s.begin({ limits: { timeout: '6s' }, steps: [{ id: 'rest', wait: '3d' }] });
    const [wait] = (await s.waiting(id)).waitingFor;
    expect(wait).toMatchObject({ kind: 'timer', stepId: 'rest' });
    expect((Date.parse(wait.until) - Date.now()) / 3600_000).toBeCloseTo(72, 1);
    expect(await s.ended(id)).toMatchObject({ status: 'failed', error: { code: 'timeout' }, waitingFor: [] });
  });
}
