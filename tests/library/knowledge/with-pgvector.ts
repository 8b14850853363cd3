import type { World } from '../../support/world';
import { HANDBOOK } from '../files';
import { embedder, embeddedBy, open } from './helpers';

export function withPgvector(world: World): void {
  it.concurrent(
    'fuses meaning with words, embeds again for a new model, and falls back to words while the model is down',
    async () => {
      const { s, library } = await open(world);
      await library.fill({ 'a.md': HANDBOOK });
      expect(await library.search('automobile')).toMatchObject({ byMeaning: false, passages: [] });
      await s.define([embedder('first')]);
      await library.fill({}, { embeddingModel: 'embedder' });
      expect(await library.search('automobile')).toMatchObject({
        byMeaning: true,
        passages: [{ heading: 'Handbook › Parking', score: 0.5 }],
      });
      expect(await library.best('car permit')).toMatchObject({ heading: 'Handbook › Parking', score: 1 });

      await s.define([embedder('second-512d')]);
      expect((await library.ingested())['a.md']).toMatchObject({ status: 'ready', embedded: 3 });
      expect(embeddedBy(world, 'second-512d')).toHaveLength(3);
      expect((await library.best('automobile')).heading).toBe('Handbook › Parking');

      world.model.beforeEmbedding.set('second-512d', () => 401);
      expect(await library.search('permit')).toMatchObject({
        byMeaning: false,
        warning: expect.stringContaining('401'),
        passages: [{ number: 3 }],
      });
      await library.upload('b.md', 'Take a holiday.');
      expect((await library.ingested())['b.md']).toMatchObject({
        status: 'failed',
        error: expect.stringContaining('401'),
      });
      world.model.beforeEmbedding.delete('second-512d');
      await s.gql('mutation { retryDocuments(collection: "docs") }');
      await library.ingested();
      expect((await library.best('vacation')).document).toBe('b.md');
    },
  );
}
