import assert from 'node:assert/strict';
import type { World } from '../../support/world';
import { bareTemporalWith, forgeWith, race, STEPS } from '../contenders';
import { type Effort, type Figures, ratio, summarize } from '../measuring';
import { measureRates } from '../rates';

/** Side effects, each of which Forge records before it leaves. */
export async function posts(world: World, effort: Effort): Promise<Figures> {
  const { url } = await world.api(({ json }) => ({ body: `Got ${json.step}` }));
  const steps = Array.from({ length: STEPS }, (_, index) => ({
    id: `post-${index + 1}`,
    http: {
      method: 'POST',
      url,
      body: { step: index + 1, previous: index === 0 ? '{{input}}' : '{{previous.body}}' },
    },
  }));
  const last = `Got ${STEPS}`;
  const entrants = [
    forgeWith(steps, (output) => assert.equal(output.body, last)),
    bareTemporalWith('barePosts', [url, STEPS], last),
  ];
  const { rates, profiles } = await race(world, entrants, 0, (contenders) =>
    measureRates(contenders, effort, 'posts'),
  );
  const [ours, bare] = rates;
  return {
    postRunsPerSecond: { label: 'Runs of five POSTs a second: Forge', ...summarize(ours!) },
    bareTemporalPostRunsPerSecond: {
      label: 'Runs of five POSTs a second: bare Temporal',
      ...summarize(bare!),
    },
    postsOverBareTemporal: {
      label: 'Five POSTs: Forge over bare Temporal',
      ...ratio(ours!, bare!),
      atLeast: 1,
    },
    ...profiles,
  };
}
