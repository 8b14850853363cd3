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

test('items that are lent are done once, and those that come back wait for no busy lane', async () => {
  const loans = fc.infiniteStream(fc.tuple(fc.nat(6), fc.nat(6)));
  const cases = [
    fc.scheduler(),
    fc.integer({ min: 1, max: 30 }),
    fc.integer({ min: 2, max: 5 }),
    loans,
  ] as const;
  await fc.assert(
    fc.asyncProperty(...cases, async (scheduler, count, size, sizes) => {
      const items = Array.from({ length: count }, (_, index) => index);
      const done: number[] = [];
      let allDone = () => {};
      const finished = new Promise<void>((resolve) => (allDone = resolve));
      const pool = inPool(
        items,
        size,
        () => false,
        async (item, backlog) => {
          const [lent, used] = sizes.next().value as [number, number];
          const loan = backlog.lend(lent);
          await scheduler.schedule(Promise.resolve());
          loan.settle(used);
          if (done.push(item, ...loan.items.slice(0, used)) >= count) allDone();
          // As if it waited for a person.
          if (item === 0) await finished;
        },
      );
      await scheduler.waitFor(pool);
      expect(done.toSorted((a, b) => a - b)).toEqual(items);
    }),
    { seed: 20261231 },
  );
});
