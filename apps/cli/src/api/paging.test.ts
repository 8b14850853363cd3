import fc from 'fast-check';
import { CliError } from '../failure';
import { collect, type PageArgs } from './paging';

/** A list of 0, 1, 2… that refuses pages above a size. */
function server(length: number, largestPage: number) {
  return async ({ first, after }: PageArgs) => {
    if (first > largestPage) throw new CliError('TOO_LARGE', 'Ask for a smaller page.');
    const [from, to] = [Number(after), Math.min(Number(after) + first, length)];
    const nodes = Array.from({ length: to - from }, (_, index) => from + index);
    return { nodes, pageInfo: { endCursor: String(to), hasNextPage: to < length } };
  };
}

it('reads each item once, up to the limit, however small the pages must be', async () => {
  const limits = fc.option(fc.integer({ min: 1, max: 600 }), { nil: undefined });
  await fc.assert(
    fc.asyncProperty(
      fc.nat(500),
      fc.integer({ min: 1, max: 200 }),
      limits,
      async (length, largest, limit) => {
        const wanted = Math.min(length, limit ?? length);
        expect(await collect(server(length, largest), { limit })).toEqual({
          items: [...Array(wanted).keys()],
          hasMore: wanted < length,
        });
      },
    ),
    { seed: 1 },
  );
});

it('gives up when one item is too large', async () => {
  await expect(collect(server(3, 0))).rejects.toMatchObject({ code: 'TOO_LARGE' });
});
