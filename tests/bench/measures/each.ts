import assert from 'node:assert/strict';
import { LIMITS } from '@forge/domain';
import type { World } from '../../support/world';
import { bareTemporalWith, forgeWith, race } from '../contenders';
import { type Effort, type Figures, inTurns, ratio, summarize, timed } from '../measuring';

/** Few enough activities that their history stays short, which favours them. */
const [ITEMS, ACTIVITIES] = [5000, 500];

const sumOfDoubles = (count: number) => count * (count - 1);

export async function each(world: World, { rounds }: Effort): Promise<Figures> {
  const step = { id: 'all', each: Array.from({ length: ITEMS }, (_, n) => n), set: { n: 'item * 2' } };
  const entrants = [
    forgeWith([step], (items: any[]) =>
      assert.equal(
        items.reduce((sum, { output }) => sum + output.n, 0),
        sumOfDoubles(ITEMS),
      ),
    ),
    bareTemporalWith('bareEach', [ACTIVITIES, LIMITS.defaultConcurrency], sumOfDoubles(ACTIVITIES)),
  ];
  const [ours, bare] = await race(world, entrants, 0, (contenders) =>
    inTurns(rounds, contenders, ({ runOnce }) => timed(runOnce)),
  );
  const [itemMs, activityMs] = [ours!.map((ms) => ms / ITEMS), bare!.map((ms) => ms / ACTIVITIES)];
  return {
    eachSeconds: { label: 'An each of 5,000 set items (s)', ...summarize(ours!.map((ms) => ms / 1000)) },
    itemMs: { label: 'One item (ms)', ...summarize(itemMs) },
    bareActivityMs: { label: 'One bare activity, as many at once (ms)', ...summarize(activityMs) },
    itemOverBareActivity: {
      label: 'An item over a bare activity',
      ...ratio(itemMs, activityMs),
      atMost: 0.25,
    },
  };
}
