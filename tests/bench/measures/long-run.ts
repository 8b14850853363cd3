import type { World } from '../../support/world';
import { type Figures, inTurns, summarize, timed } from '../measuring';
import { Watcher } from '../watcher';

const [SHORT, LONG, SHORT_ROUNDS] = [200, 2000, 3];

export async function longRun(world: World): Promise<Figures> {
  const s = await world.scene();
  const loop = (visits: number) => ({
    name: `loop-${visits}`,
    limits: { maxSteps: visits },
    steps: [{ id: 'again', prompt: 'After {{previous}}', goto: { to: 'again', if: `visits < ${visits}` } }],
  });
  await s.define([loop(SHORT), loop(LONG)]);
  const watcher = new Watcher(world, s);
  const perStep = async (visits: number) =>
    (await timed(async () => watcher.output(await s.start({ name: `loop-${visits}` })))) / visits;

  await perStep(SHORT);
  const long = await perStep(LONG);
  const [short] = await inTurns(SHORT_ROUNDS, [SHORT], perStep);
  await watcher.close();
  return {
    shortRunStepMs: { label: 'A step of a run of 200 (ms)', ...summarize(short!) },
    longRunStepMs: { label: 'A step of a run of 2,000 (ms)', value: long },
    longOverShortRun: { label: 'Long over short', ...summarize(short!.map((ms) => long / ms)), atMost: 1.2 },
  };
}
