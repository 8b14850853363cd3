import fc from 'fast-check';
import { LIMITS } from '../limits';
import {
  DEFAULT_RETRY,
  type FailedVerdict,
  firstPosition,
  nextPosition,
  outageDelay,
  type Outline,
  retryDelay,
} from '.';

const seeded = { seed: 20261225, numRuns: 300 };

const outlineOf = (size: number): Outline => ({
  steps: Array.from({ length: size }, (_, index) => ({ id: `s${index}` })),
  maxSteps: 100,
});

/** An outline, and after each visit either a jump to one of its steps or none. */
const walks = fc
  .integer({ min: 1, max: 8 })
  .chain((size) =>
    fc.tuple(
      fc.constant(outlineOf(size)),
      fc.array(fc.option(fc.nat(size - 1), { freq: 2 }), { maxLength: 40 }),
    ),
  );

function walk(outline: Outline, jumps: (number | null)[]) {
  const positions = [firstPosition(outline)];
  for (const jump of jumps) {
    const next = nextPosition(outline, positions.at(-1)!, jump === null ? undefined : `s${jump}`);
    if (!next) break;
    positions.push(next);
  }
  return positions;
}

describe('positions', () => {
  it('follow each jump, go on in order without one, and end only past the last step', () => {
    fc.assert(
      fc.property(walks, ([outline, jumps]) => {
        const steps = walk(outline, jumps).map(({ step }) => step);
        expect(steps).toEqual([
          0,
          ...jumps.slice(0, steps.length - 1).map((jump, index) => jump ?? steps[index]! + 1),
        ]);
        if (steps.length <= jumps.length) {
          expect([steps.at(-1), jumps[steps.length - 1]]).toEqual([outline.steps.length - 1, null]);
        }
      }),
      seeded,
    );
  });

  it('number the visits from 1, and count those of each step', () => {
    fc.assert(
      fc.property(walks, ([outline, jumps]) => {
        const positions = walk(outline, jumps);
        for (const [index, { visit, counts }] of positions.entries()) {
          const soFar = positions.slice(0, index + 1);
          expect(visit).toBe(index + 1);
          expect(counts).toEqual(
            outline.steps.map((_, step) => soFar.filter((each) => each.step === step).length),
          );
        }
      }),
      seeded,
    );
  });

  it('are the same for a retry from any visit as they were for the run', () => {
    fc.assert(
      fc.property(walks, fc.nat(), ([outline, jumps], choice) => {
        const positions = walk(outline, jumps);
        const ids = positions.map(({ step }) => `s${step}`);
        const from = choice % positions.length;
        expect(firstPosition(outline, ids.slice(0, from), ids[from])).toEqual(positions[from]);
      }),
      seeded,
    );
  });
});

describe('retries', () => {
  const retries = fc.option(
    fc.record({ attempts: fc.integer({ min: 1, max: 20 }), delayMs: fc.nat(3_600_000) }),
    { nil: undefined },
  );
  const failures = fc.record({
    kind: fc.constant('failed'),
    fault: fc.constantFrom('passing', 'retryable', 'final'),
    retryAfterMs: fc.option(fc.nat(600_000), { nil: undefined }),
  }) as fc.Arbitrary<FailedVerdict>;

  it('make as many attempts as the fault allows, each after no less than the wait before or the one asked for', () => {
    fc.assert(
      fc.property(retries, failures, (retry, failure) => {
        const delays: number[] = [];
        for (let delay; (delay = retryDelay(retry, delays.length + 1, failure)) !== undefined;)
          delays.push(delay);
        const allowed = {
          final: 1,
          retryable: retry?.attempts ?? 1,
          passing: (retry ?? DEFAULT_RETRY).attempts,
        };
        expect(delays.length + 1).toBe(allowed[failure.fault]);
        expect(delays).toEqual(delays.toSorted((a, b) => a - b));
        for (const delay of delays) expect(delay).toBeGreaterThanOrEqual(failure.retryAfterMs ?? 0);
      }),
      seeded,
    );
  });

  it('double their wait, up to five minutes', () => {
    const delayAfter = (count: number) =>
      retryDelay({ attempts: 20, delayMs: 1000 }, count, { kind: 'failed', fault: 'passing' });
    expect([1, 2, 3, 19].map(delayAfter)).toEqual([1000, 2000, 4000, 300_000]);
  });
});

describe("a provider's outage", () => {
  const failure = { kind: 'failed', fault: 'passing', patienceMs: LIMITS.modelOutageMs } as const;

  it('is tried again until after half an hour, at least once a minute and not much more often', () => {
    fc.assert(
      fc.property(fc.infiniteStream(fc.double({ min: 0, max: 1, noNaN: true })), (chances) => {
        const outage = { tries: 1, elapsedMs: 0 };
        for (
          let delay;
          (delay = outageDelay(outage, failure, chances.next().value)) !== undefined;
          outage.tries++
        ) {
          expect(delay).toBeLessThanOrEqual(60_000);
          outage.elapsedMs += delay;
        }
        expect(outage.elapsedMs).toBeGreaterThanOrEqual(30 * 60_000);
        expect(outage.tries).toBeLessThan(70);
      }),
      seeded,
    );
  });

  it('spreads the runs out, and none comes back before it was asked to', () => {
    const delays = [0, 1].map((chance) =>
      outageDelay({ tries: 5, elapsedMs: 0 }, { ...failure, retryAfterMs: 20_000 }, chance),
    );
    expect(delays).toEqual([20_000, 28_000]);
  });
});
