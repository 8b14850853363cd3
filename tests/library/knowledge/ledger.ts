import { budget, standings } from '../../runs/completions/budgets';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { facts, scholar } from '../library';
import { embedder, open } from './helpers';

export function ledger(world: World): void {
  const USAGE =
    '{ usage { total { costUsd unpricedCalls } purposes { purpose costUsd } agents { name costUsd } } }';
  const usage = { input: 1000, output: 500 };

  it.concurrent(
    'books every paid call, and Usage and the metrics keep it when its run is deleted, and a budget holds each',
    async () => {
      const { s, library } = await open(world);
      const draft = '```yaml\nkind: agent\nname: scout\n```';
      s.answer((request) => ({ text: request.prompt.includes('A scout') ? draft : scholar(request), usage }));
      await s.define([embedder('booked'), budget(100)]);
      await library.fill({ 'a.md': facts(2) }, { embeddingModel: 'embedder' });
      await library.search('depot');
      await library.generated(await library.generate(1, 1));
      await s.define([
        { kind: 'agent', knowledge: ['docs'] },
        { kind: 'schedule', name: 'yearly', target: 'main', cron: '@yearly', message: 'depot' },
      ]);
      await s.ended((await s.gql('mutation { runScheduleNow(name: "yearly") { id } }')).runScheduleNow.id);
      await library.evaluate({ scorers: 'judge', cases: [{ input: 'depot', expected: 'x' }] });
      await s.gql('mutation { testModel(name: "small") { error } }');
      const { id } = (
        await s.gql('mutation { generateAgent(description: "A scout", model: "small") { id } }')
      ).generateAgent;
      await until(async () => (await s.gql(`{ generation(id: "${id}") { endedAt } }`)).generation.endedAt);
      await s.gql('mutation { deleteDefinition(kind: schedule, name: "yearly") }');
      expect((await s.gql('{ runs { nodes { trigger } } }')).runs.nodes).toEqual([{ trigger: 'evaluation' }]);

      const metrics = await (await fetch(`${world.stack.url}/metrics`)).text();
      const metric = (series: string) => Number(metrics.split(`\n${series} `)[1]?.split('\n')[0]);
      const [chats, embeddings] = [
        s.requests.length * 0.002,
        metric('forge_spend_usd_total{model="booked"}'),
      ];
      expect(metric(`forge_spend_usd_total{model="${s.requests[0]!.model}"}`)).toBeCloseTo(chats, 9);
      expect(embeddings).toBeGreaterThan(0);
      const all = (await s.gql(USAGE)).usage;
      expect(all.total.costUsd).toBeCloseTo(chats + embeddings, 9);
      expect(await standings(s)).toEqual({ all: [expect.closeTo(chats + embeddings, 9), 0] });
      const purposesOf = ({ purposes }: any) => purposes.map(({ purpose }: any) => purpose).sort();
      expect(purposesOf(all)).toEqual(['embedding', 'generation', 'goldenSet', 'judge', 'modelTest', 'run']);
      expect(all.agents).toEqual([{ name: 'main', costUsd: expect.closeTo(0.004, 3) }]);

      const seen = (await s.gql(USAGE, {}, { key: (await s.person('viewer')).key })).usage;
      expect(purposesOf(seen)).toEqual(['embedding', 'goldenSet', 'judge', 'run']);

      // Once the budget is used up, none of those calls leaves.
      await s.define([budget(chats)]);
      const sent = () => [
        s.requests.length,
        world.model.embedded.filter(({ model }) => model === 'booked').length,
      ];
      const before = sent();
      const refusal = expect.stringContaining('The budget all');
      expect(await library.search('depot')).toMatchObject({ byMeaning: false, warning: refusal });
      const again = await s.gql('mutation { generateAgent(description: "A scout", model: "small") { id } }');
      const generation = `{ generation(id: "${again.generateAgent.id}") { stage error } }`;
      await until(async () => (await s.gql(generation)).generation.stage === 'failed');
      expect((await s.gql(generation)).generation.error).toEqual(refusal);
      expect(await library.generated(await library.generate(1, 1))).toMatchObject({ error: refusal });
      expect(sent()).toEqual(before);
    },
  );

  it.concurrent('books nothing for a refusal, and an unknown cost for a model with no price', async () => {
    const { s } = await open(world, { model: () => ({ status: 401 }), modelFields: { price: undefined } });
    const tested = async () => {
      await s.gql('mutation { testModel(name: "small") { error } }');
      return (await s.gql(USAGE)).usage.total;
    };
    expect(await tested()).toEqual({ costUsd: 0, unpricedCalls: 0 });
    const refused = s.requests.length;
    s.answer(() => 'ok');
    expect(await tested()).toEqual({ costUsd: 0, unpricedCalls: s.requests.length - refused });
  });
}
