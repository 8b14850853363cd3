import type { World } from '../../support/world';
import { bareTemporal, type Contender, forge, race, STEPS } from '../contenders';
import { difference, type Figures, inTurns, repeat, summarize, timed } from '../measuring';

const [RUNS, MODEL_MS, ROUNDS] = [50, 2000, 3];

async function wallOverModel({ runOnce }: Contender): Promise<number> {
  return (await timed(() => repeat(RUNS, RUNS, runOnce))) / (STEPS * MODEL_MS);
}

export function slowModel(world: World): Promise<Figures> {
  return race(world, [forge, bareTemporal], MODEL_MS, async (contenders) => {
    await inTurns(1, contenders, wallOverModel);
    const [ours, bare] = await inTurns(ROUNDS, contenders, wallOverModel);
    return {
      wallOverModel: { label: '50 runs, 2 s a call, wall over model time: Forge', ...summarize(ours!) },
      bareTemporalWallOverModel: { label: 'The same: bare Temporal', ...summarize(bare!) },
      wallOverModelGap: { label: 'The difference', ...difference(ours!, bare!), atMost: 0.05 },
    };
  });
}
