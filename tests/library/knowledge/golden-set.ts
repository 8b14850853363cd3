import { never, type World } from '../../support/world';
import { facts } from '../library';
import { open } from './helpers';

export function goldenSet(world: World): void {
  it.concurrent(
    'covers the documents evenly, drops repeats and unsupported items, and is used only once accepted',
    async () => {
      const { s, library } = await open(world);
      const same = 'Every visitor signs the guest book at the front desk on arrival';
      await library.fill({
        'long.md': facts(30),
        'mill.md': facts(3, 'mill', 100),
        'one.md': same,
        'two.md': `${same} there`,
        'talk.md': 'There is a rumour that the canteen will soon close for good',
      });
      const { estimateGoldenSet } = await s.gql(
        '{ estimateGoldenSet(collection: "docs", items: 99, writer: "small") { items estimateUsd checker { name } } }',
      );
      expect(estimateGoldenSet).toMatchObject({
        items: 36,
        checker: { name: 'small' },
        estimateUsd: expect.closeTo(0.036, 2),
      });
      expect(await library.generated(await library.generate(5, 1))).toMatchObject({
        status: 'finished',
        kept: 5,
        dropped: 2,
      });
      const items = await library.items();
      expect(items.map(({ document }) => document.replace(/one|two/, 'same')).sort()).toEqual([
        'long.md',
        'long.md',
        'mill.md',
        'mill.md',
        'same.md',
      ]);

      await s.define([{ kind: 'agent', knowledge: 'docs' }]);
      await expect(library.begin({ goldenSet: 'docs' })).rejects.toThrow('There are no cases. Accept some');
      const [first, second] = items.filter(({ document }) => document === 'mill.md');
      await library.review(first.id, 'accepted');
      expect(await library.review(second.id, 'accepted', { question: 'Who signs the guest book?' })).toEqual({
        reviewGoldenItem: { edited: true },
      });
      await library.review(items.find(({ document }) => document === 'long.md').id, 'rejected');
      expect(await library.evaluate({ goldenSet: 'docs' })).toMatchObject({
        status: 'failed',
        caseCount: 2,
        scores: [
          { scorer: 'judge', value: 0.5, modelLabelled: true },
          { scorer: 'retrieval', value: 0.5, modelLabelled: false },
          { scorer: 'groundedness', value: 1, modelLabelled: true },
        ],
      });
    },
  );

  it.concurrent('takes the first of two reviews, and takes that one again after a lost reply', async () => {
    const { library } = await open(world);
    await library.fill({ 'a.md': facts(1) });
    await library.generated(await library.generate(1, 1));
    const [{ id, status, question, answer }] = await library.items();
    const base = { status, question, answer };
    const edit = (text: string) => library.review(id, 'accepted', { answer: text, base });
    const results = await Promise.allSettled(['One', 'Two'].map(edit));
    const [{ answer: first }] = await library.items();
    expect(results.map(({ status }) => status)).toEqual(
      first === 'One' ? ['fulfilled', 'rejected'] : ['rejected', 'fulfilled'],
    );
    expect(await edit(first)).toEqual({ reviewGoldenItem: { edited: true } });
    for (const verdict of ['accepted', 'rejected'])
      await expect(library.review(id, verdict, { base })).rejects.toThrow('someone has accepted this item');
  });

  it.concurrent('needs a cap and prices, takes one generation at a time, and can be cancelled', async () => {
    const { s, library } = await open(world, { model: never });
    await library.fill({ 'a.md': facts(3) });
    await expect(library.generate(3, 0)).rejects.toThrow('Set a spend cap');
    const id = await library.generate(3, 1);
    await expect(library.generate(3, 1)).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(await s.gql(`mutation { cancelGoldenGeneration(id: "${id}") { status kept } }`)).toEqual({
      cancelGoldenGeneration: { status: 'cancelled', kept: 0 },
    });
    await s.define([{ kind: 'model', name: 'small', provider: 'gateway', id: 'unpriced' }]);
    await expect(library.generate(3, 1)).rejects.toThrow('has no price');
  });
}
