import fc from 'fast-check';
import { firstPosition, nextPosition } from './position';
import { itemsAhead, positionAhead, stepsAhead } from './stretch';

test('the steps ahead are the visits that the workflow would make one by one, within its limit', () => {
  const cases = [
    fc.integer({ min: 1, max: 50 }),
    fc.array(fc.nat(49), { maxLength: 8 }),
    fc.nat(49),
    fc.nat(60),
  ] as const;
  fc.assert(
    fc.property(...cases, (length, before, from, maxSteps) => {
      const outline = { steps: Array.from({ length }, (_, n) => ({ id: `s${n}` })), maxSteps };
      const start = firstPosition(
        outline,
        before.map((n) => `s${n % length}`),
        `s${from % length}`,
      );
      const ahead = stepsAhead(outline, start);
      let position = nextPosition(outline, start);
      for (const [index, place] of ahead.entries()) {
        const { step, visit, counts } = position!;
        expect(place).toEqual({ stepId: `s${step}`, visit, count: counts[step] });
        expect(visit).toBeLessThanOrEqual(maxSteps);
        expect(positionAhead(outline, start, index + 1)).toEqual(position);
        position = nextPosition(outline, position!);
      }
      expect(!position || position.visit > maxSteps || ahead.length === 32).toBe(true);
    }),
    { seed: 20261231 },
  );
});

test('a step ahead brings its time-out, unless that is for its items', () => {
  const fanOut = { concurrency: 1, stopOnError: true };
  const outline = {
    steps: [{ id: 'a' }, { id: 'b', timeoutMs: 5 }, { id: 'c', timeoutMs: 5, fanOut }],
    maxSteps: 9,
  };
  expect(stepsAhead(outline, firstPosition(outline)).map(({ timeMs }) => timeMs)).toEqual([5, undefined]);
});

const done = (workedMs?: number) => ({ kind: 'done', succeeded: true, workedMs }) as const;

test.each([
  ['none at first', undefined, 5000, 0],
  ['none after a slow item', done(300), 5000, 0],
  ['none in a history that has no times', done(), 5000, 0],
  ['a few after a short item', done(3), 5000, 4],
  ['more after many', { kind: 'passed', count: 19, last: done(3) } as const, 5000, 80],
  ['no more than a share', { kind: 'passed', count: 19, last: done(3) } as const, 100, 20],
  ['none near the end', done(3), 19, 0],
])('items ahead: %s', (_, latest, left, expected) => {
  expect(itemsAhead(latest, left, 5)).toBe(expected);
});
