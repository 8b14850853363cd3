import fc from 'fast-check';
import { axisTop, formatSpend } from './figures';

test('a cost that is partly or wholly unknown never reads as a plain sum', () => {
  const spend = (costUsd: number, unpricedRuns: number) =>
    formatSpend({ costUsd, unpricedRuns, unpricedCalls: 0 });
  expect([spend(0, 0), spend(1.5, 0), spend(1.5, 1), spend(0, 1)]).toEqual([
    '$0.00',
    '$1.50',
    '$1.50 + unknown',
    'unknown',
  ]);
});

test('an axis of counts holds its largest bar, in at least half its height, and has a whole middle', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 10_000_000 }), (largest) => {
      const top = axisTop(largest, 2);
      return top >= largest && top <= 2 * largest && top % 2 === 0;
    }),
    { seed: 1 },
  );
});
