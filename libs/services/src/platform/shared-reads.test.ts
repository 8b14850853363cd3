import { sharedReads } from './shared-reads';

it('gives those who ask during a read one later read, which a failure of the first does not spoil', async () => {
  const share = sharedReads<number>();
  let reads = 0;
  const read = () => (++reads === 1 ? Promise.reject(new Error('first')) : Promise.resolve(reads));
  const [first, ...later] = [share('a', read), share('a', read), share('a', read)];
  const other = share('b', () => Promise.resolve(0));
  await expect(first).rejects.toThrow('first');
  expect(await Promise.all([...later, other])).toEqual([2, 2, 0]);
  expect(await share('a', read)).toBe(3);
});
