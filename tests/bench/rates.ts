import type { Contender } from './contenders';
import { type Effort, type Figures, inTurns, repeat, timed } from './measuring';
import { processorTime } from './processor';

const AT_ONCE = 20;

export interface Rates {
  /** Each contender's rounds, in runs a second. */
  rates: number[][];
  /** Where the processor time of a run goes, over all rounds. */
  profiles: Figures;
}

/** Races the contenders in turns, after a round to warm up. `what` names a run in the profiles. */
export async function measureRates(
  contenders: Contender[],
  { runs, rounds }: Effort,
  what: string,
): Promise<Rates> {
  const profiles: Figures = {};
  await inTurns(1, contenders, ({ runOnce }) => timed(() => repeat(runs, AT_ONCE, runOnce)));

  const rates = await inTurns(rounds, contenders, async ({ name, pids, runOnce }) => {
    let ms = 0;
    const spent = await processorTime(
      pids,
      async () => (ms = await timed(() => repeat(runs, AT_ONCE, runOnce))),
    );
    for (const [part, processorMs] of Object.entries(spent)) {
      const label = `Processor time, ${what}: ${name}, ${part} (ms)`;
      (profiles[`processorMs.${what}.${name}.${part}`] ??= { label, value: 0 }).value +=
        processorMs / runs / rounds;
    }
    return (1000 * runs) / ms;
  });
  return { rates, profiles };
}
