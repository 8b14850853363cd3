import { until } from '../../support/until';
import { gate, type World } from '../../support/world';
import { HANDBOOK } from '../files';
import { facts, scholar } from '../library';
import { embedder, embeddedBy, open } from './helpers';

export function outages(world: World): void {
  test('after kill -9 of the worker in an ingestion, an evaluation and a generation, nothing is doubled and the caps hold', async () => {
    const [ingestion, evaluation, generation] = [
      await open(world),
      await open(world, { modelFields: { maxOutputTokens: 100 } }),
      await open(world, { modelFields: { maxOutputTokens: 100 } }),
    ];
    const killed = gate();
    const usage = { input: 400, output: 100 };
    for (const { s } of [evaluation, generation]) {
      s.answer(async (request) => {
        if (s.requests.length > 5) await killed;
        return { text: scholar(request), usage };
      });
    }
    world.model.beforeEmbedding.set('crashing', () => embeddedBy(world, 'crashing').length > 64 && killed);
    await generation.library.fill({ 'a.md': facts(40) });
    await ingestion.s.define([
      embedder('crashing'),
      { kind: 'collection', name: 'docs', embeddingModel: 'embedder' },
    ]);
    await evaluation.s.define([{ kind: 'agent' }]);
    const cases = [1, 2, 3, 4, 5, 6].map((n) => ({ input: `question ${n}`, expected: 'know' }));
    const evaluationId = await evaluation.library.begin({
      cases,
      scorers: 'judge',
      concurrency: 1,
      spendUsd: 0.02,
    });
    const generationId = await generation.library.generate(40, 0.015);
    await ingestion.library.upload('a.md', facts(150));
    await until(
      () =>
        embeddedBy(world, 'crashing').length > 64 &&
        [evaluation, generation].every(({ s }) => s.requests.length > 5),
    );
    await world.stack.workers[0]!.kill('SIGKILL');
    killed.open(world);
    await world.stack.startWorker();

    expect((await ingestion.library.ingested())['a.md']).toMatchObject({
      status: 'ready',
      passages: 150,
      embedded: 150,
    });
    // Only the batch that was under way is sent again.
    expect(embeddedBy(world, 'crashing')).toHaveLength(150 + 32);
    const stored = `SELECT count(*)::int AS passages, count(embedding)::int AS vectors FROM passages p
    JOIN definitions d ON d.id = p.collection_id LEFT JOIN passage_vectors ON passage_id = p.id WHERE workspace_id = $1`;
    expect(await world.stack.sql(stored, [ingestion.s.workspaceId])).toEqual([
      { passages: 150, vectors: 150 },
    ]);

    const billed = ({ s }: typeof evaluation) => (s.requests.length * (usage.input + 2 * usage.output)) / 1e6;
    const result = await evaluation.library.evaluated(evaluationId);
    expect(result).toMatchObject({ status: 'passed', passedCases: 6 });
    expect(evaluation.s.prompts.filter((prompt) => prompt.startsWith('question'))).toEqual(
      cases.map(({ input }) => input),
    );
    expect(evaluation.s.requests).toHaveLength(13);
    expect(result.spend.costUsd).toBeGreaterThanOrEqual(billed(evaluation));

    const ended = await generation.library.generated(generationId);
    const passages = (await generation.library.items()).map(({ passage }) => passage);
    expect(ended).toMatchObject({ status: 'capped', kept: new Set(passages).size });
    expect(passages).toHaveLength(ended.kept);
    expect(ended.kept).toBeGreaterThan(3);
    expect(billed(generation)).toBeLessThanOrEqual(ended.spend.costUsd);
    expect(ended.spend.costUsd).toBeLessThanOrEqual(0.015);
  });

  test('without pgvector it searches by words and says so, and embeds once pgvector has come', async () => {
    const { s, library } = await open(world);
    await world.stack.sql('DROP TABLE passage_vectors; DROP EXTENSION vector');
    await s.define([embedder('unused')]);
    await library.fill({ 'a.md': HANDBOOK }, { embeddingModel: 'embedder' });
    const { definition } = await s.gql(
      '{ definition(kind: collection, name: "docs") { collection { hasVectors byMeaning } } }',
    );
    expect(definition.collection).toEqual({ hasVectors: false, byMeaning: false });
    expect(await library.search('Where can I get a permit for parking?')).toMatchObject({
      byMeaning: false,
      warning: null,
      passages: [{ number: 3 }],
    });
    expect((await s.run({ kind: 'agent', knowledge: 'docs' }, { input: 'My refund?' })).output).toContain(
      '[a.md #1]',
    );
    expect(embeddedBy(world, 'unused')).toEqual([]);

    expect((await world.stack.cli(['migrate'])).status).toBe(0);
    await world.stack.temporal.workflow.execute('sweep', {
      workflowId: `sweep-${s.workspaceId}`,
      taskQueue: world.stack.taskQueue,
    });
    expect((await library.ingested())['a.md'].embedded).toBe(3);
    expect((await library.best('automobile')).number).toBe(3);
  });
}
