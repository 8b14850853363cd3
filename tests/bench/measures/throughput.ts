import type { World } from '../../support/world';
import { bareTemporal, type Contender, forge, langGraph, race } from '../contenders';
import { type Figures, inTurns, median, repeat, timed } from '../measuring';
import { processorTime } from '../processor';

const [RUNS, AT_ONCE, ROUNDS, ALONE] = [200, 20, 5, 21];

async function runsPerSecond({ runOnce }: Contender): Promise<number> {
  return (1000 * RUNS) / (await timed(() => repeat(RUNS, AT_ONCE, runOnce)));
}

/** Where one more round's processor time goes, for each run. */
async function profile(contender: Contender): Promise<Figures> {
  const spent = await processorTime(contender.pids, () => runsPerSecond(contender));
  return Object.fromEntries(
    Object.entries(spent).map(([part, ms]) => [
      `processorMs.${contender.name}.${part}`,
      { label: `Processor time a run: ${contender.name}, ${part} (ms)`, value: ms / RUNS },
    ]),
  );
}

export function throughput(world: World): Promise<Figures> {
  return race(world, [forge, bareTemporal, langGraph], 0, async (contenders) => {
    await inTurns(1, contenders, runsPerSecond);
    const [ours, bare, graph] = (await inTurns(ROUNDS, contenders, runsPerSecond)).map(median);
    const alone = (await inTurns(ALONE, contenders, ({ runOnce }) => timed(runOnce))).map(median);
    const profiles: Figures = {};
    for (const contender of contenders) Object.assign(profiles, await profile(contender));
    return {
      runsPerSecond: { label: 'Five-step runs a second: Forge', value: ours! },
      bareTemporalRunsPerSecond: { label: 'Five-step runs a second: bare Temporal', value: bare! },
      langGraphRunsPerSecond: { label: 'Five-step runs a second: LangGraph', value: graph! },
      ratioToBareTemporal: { label: 'Forge over bare Temporal', value: ours! / bare!, atLeast: 0.75 },
      ratioToLangGraph: { label: 'Forge over LangGraph', value: ours! / graph! },
      oneRunMs: { label: 'One run alone, p50: Forge (ms)', value: alone[0]! },
      bareTemporalOneRunMs: { label: 'One run alone, p50: bare Temporal (ms)', value: alone[1]! },
      langGraphOneRunMs: { label: 'One run alone, p50: LangGraph (ms)', value: alone[2]! },
      ...profiles,
    };
  });
}
