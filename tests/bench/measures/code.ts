import type { World } from '../../support/world';
import { difference, type Figures, inTurns, summarize, timed } from '../measuring';
import { Watcher } from '../watcher';

const [STEPS, ROUNDS] = [50, 7];

/** What a short script costs over the same work in CEL, step for step. */
export async function code(world: World): Promise<Figures> {
  const s = await world.scene();
  const line = (name: string, action: object) => ({
    name,
    steps: Array.from({ length: STEPS }, (_, index) => ({ id: `s${index}`, ...action })),
  });
  await s.define([
    line('in-cel', { set: { ids: 'input.filter(n, n % 2 == 0).sort()' } }),
    line('in-code', { code: 'return { ids: input.filter((n) => n % 2 === 0).sort((a, b) => a - b) };' }),
  ]);
  const input = Array.from({ length: 100 }, (_, index) => (index * 37) % 100);
  const watcher = new Watcher(world, s);
  const perStep = async (name: string) =>
    (await timed(async () => watcher.output(await s.start({ name, input })))) / STEPS;

  await inTurns(2, ['in-cel', 'in-code'], perStep);
  const [inCel, inCode] = await inTurns(ROUNDS, ['in-cel', 'in-code'], perStep);
  await watcher.close();
  return {
    setStepMs: { label: 'A set step (ms)', ...summarize(inCel!) },
    codeAddedMs: {
      label: 'Added by a short script in its place (ms)',
      ...difference(inCode!, inCel!),
      atMost: 10,
    },
  };
}
