import type { World } from '../../support/world';
import { HANDBOOK } from '../files';
import { embedder, embeddedBy, open } from './helpers';

export function withPgvector(world: World): void {
  it.concurrent(
    'finds the new text of a document that is replaced while a question is embedded',
    async () => {
      const { s, library } = await open(world);
      await s.define([embedder('held')]);
      await library.fill({ 'a.md': 'The permit costs 40.' }, { embeddingModel: 'embedder' });
      // This is HTML that only the converter reads.
      const table = '<table><tr><th>Item<th>Cost<tr><td>permit<td><s>40</s>25</table>';
      await library.upload('a.md', table);
      await library.ingested();
      expect((await library.search('permit')).passages).toMatchObject([
        { text: '| Item | Cost |\n| --- | --- |\n| permit | ~~40~~25 |' },
      ]);

      // What an ingestion does to the passage. A whole one could outlast the search's wait for the model.
      world.model.beforeEmbedding.set('held', async ({ input }) => {
        if (input[0] !== 'permit') return;
        await world.stack.sql(
          `WITH gone AS (
             DELETE FROM passages WHERE collection_id IN (SELECT id FROM definitions WHERE workspace_id = $1) RETURNING *)
           INSERT INTO passages (document_id, collection_id, number, page, heading, text, words)
           SELECT document_id, collection_id, number, page, heading, 'The permit costs 30.', words FROM gone`,
          [s.workspaceId],
        );
      });
      expect((await library.search('permit')).passages).toMatchObject([{ text: 'The permit costs 30.' }]);
    },
  );

  it.concurrent(
    'reads a file again, embeds only what has changed, and takes its golden items along',
    async () => {
      const { s, library } = await open(world);
      await s.define([embedder('again')]);
      await library.fill({ 'a.md': HANDBOOK }, { embeddingModel: 'embedder' });
      await library.generated(await library.generate(3, 1));
      const passages = async () => (await library.items()).map(({ passage }) => passage).sort();
      const before = await passages();
      // As an earlier release might have read its last passage.
      await world.stack.sql(
        `WITH own AS (SELECT id FROM definitions WHERE workspace_id = $1),
       p AS (UPDATE passages SET text = text || ' 4025' WHERE collection_id IN (TABLE own) AND text LIKE '%permit%'),
       g AS (UPDATE golden_items SET passage = passage || ' 4025' WHERE collection_id IN (TABLE own) AND passage LIKE '%permit%')
       UPDATE documents SET indexed = indexed || '/outdated', status = 'failed' WHERE collection_id IN (TABLE own)`,
        [s.workspaceId],
      );
      expect(await passages()).not.toEqual(before);
      await s.gql('mutation { retryDocuments(collection: "docs") }');
      expect((await library.ingested())['a.md']).toMatchObject({ status: 'ready', passages: 3, embedded: 3 });
      expect(embeddedBy(world, 'again').slice(3)).toEqual([expect.stringMatching(/garage\.$/)]);
      expect(await passages()).toEqual(before);
      expect(await library.best('refund')).toMatchObject({ heading: 'Handbook › Refunds', score: 1 });
    },
  );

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
