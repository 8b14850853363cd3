import type { World } from '../../support/world';
import { bareTemporal, dbos, forge, langGraph, race } from '../contenders';
import { type Effort, type Figures, inTurns, ratio, summarize, timed } from '../measuring';
import { measureRates } from '../rates';

const ALONE = 21;

export function throughput(world: World, effort: Effort): Promise<Figures> {
  return race(world, [forge, bareTemporal, langGraph, dbos], 0, async (contenders) => {
    const { rates, profiles } = await measureRates(contenders, effort, 'prompts');
    const [ours, bare, graph, durable] = rates;
    const alone = await inTurns(ALONE, contenders, ({ runOnce }) => timed(runOnce));
    return {
      runsPerSecond: { label: 'Five-step runs a second: Forge', ...summarize(ours!) },
      bareTemporalRunsPerSecond: { label: 'Five-step runs a second: bare Temporal', ...summarize(bare!) },
      langGraphRunsPerSecond: { label: 'Five-step runs a second: LangGraph', ...summarize(graph!) },
      dbosRunsPerSecond: { label: 'Five-step runs a second: DBOS', ...summarize(durable!) },
      ratioToBareTemporal: { label: 'Forge over bare Temporal', ...ratio(ours!, bare!), atLeast: 1.5 },
      ratioToLangGraph: { label: 'Forge over LangGraph', ...ratio(ours!, graph!) },
      ratioToDbos: { label: 'Forge over DBOS', ...ratio(ours!, durable!) },
      oneRunMs: { label: 'One run alone, p50: Forge (ms)', ...summarize(alone[0]!) },
      bareTemporalOneRunMs: { label: 'One run alone, p50: bare Temporal (ms)', ...summarize(alone[1]!) },
      langGraphOneRunMs: { label: 'One run alone, p50: LangGraph (ms)', ...summarize(alone[2]!) },
      dbosOneRunMs: { label: 'One run alone, p50: DBOS (ms)', ...summarize(alone[3]!) },
      oneRunOverBareTemporal: {
        label: 'One run alone: Forge over bare Temporal',
        ...ratio(alone[0]!, alone[1]!),
        atMost: 0.65,
      },
      ...profiles,
    };
  });
}
