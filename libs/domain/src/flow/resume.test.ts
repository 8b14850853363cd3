import fc from 'fast-check';
import { firstPosition, nextPosition } from './position';
import { latestPosition, progressAfter, type StepTally } from './resume';

const IDS = ['a', 'b', 'c', 'd'];
const outline = { steps: IDS.map((id) => ({ id })), maxSteps: 100 };
const step = fc.constantFrom(...IDS);

test('the stored visits give the position that the workflow had, after any jumps and in a retry', () => {
  fc.assert(
    fc.property(fc.array(step), step, fc.array(step), (reused, from, path) => {
      const first = firstPosition(outline, reused, from);
      const tallies = new Map<string, StepTally>();
      let walked = first;
      for (const stepId of path) {
        walked = nextPosition(outline, walked, stepId)!;
        tallies.set(stepId, { stepId, visits: (tallies.get(stepId)?.visits ?? 0) + 1, latest: walked.visit });
      }
      expect(latestPosition(outline, first, [...tallies.values()])).toEqual(walked);
    }),
    { seed: 1 },
  );
});

test("a provider's outage is carried over only while its retry is waited for", () => {
  const counts = { attempt: 5, failures: 1, lastCall: 3 };
  const retried = { ...counts, outage: { since: 1000, tries: 3 } };
  expect(progressAfter(retried, 9000)).toEqual({ ...retried, retryAt: 9000 });
  expect(progressAfter(retried)).toEqual(counts);
});
