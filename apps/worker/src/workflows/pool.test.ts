import fc from 'fast-check';
import { inPool } from './pool';

test('a pool begins items in order, keeps to its size, and begins none after a stop, however they finish', async () => {
  const cases = [fc.scheduler(), fc.nat(20), fc.integer({ min: 1, max: 6 }), fc.nat(25)] as const;
  await fc.assert(
    fc.asyncProperty(...cases, async (scheduler, count, size, stopAt) => {
      const items = Array.from({ length: count }, (_, index) => index);
      const begun: number[] = [];
      let [active, most] = [0, 0];
      const work = async (item: number) => {
        begun.push(item);
        most = Math.max(most, ++active);
        await scheduler.schedule(Promise.resolve());
        active--;
      };
      await scheduler.waitFor(inPool(items, size, () => begun.length >= stopAt, work));
      expect([begun, most, active]).toEqual([items.slice(0, stopAt), Math.min(size, count, stopAt), 0]);
    }),
    { seed: 20261225 },
  );
});
