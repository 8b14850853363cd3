import type { Scene } from '../support/scene';
import { useWorld } from '../support/world';

const world = useWorld();

async function planned(s: Scene, definitions: object[], field = 'planDefinitions', more = '') {
  const query = `query ($text: String!) { plan: ${field}(files: [{ path: "f", text: $text }] ${more}) { problems { severity field message } } }`;
  const { plan } = await s.gql(query, { text: JSON.stringify(definitions) });
  return plan.problems.map(({ severity, field, message }: any) => `${severity} ${field}: ${message}`);
}

const workflow = (name: string, steps: object[], fields = {}) => ({
  kind: 'workflow',
  name,
  model: 'small',
  steps,
  ...fields,
});
const judge = (field: string) => ({
  id: 'a',
  prompt: 'Judge',
  schema: { type: 'object', properties: { [field]: {} } },
});

it.concurrent('refuses steps that cannot work, and still opens an export that has them', async () => {
  const s = await world.scene();
  const flawed = workflow('main', [judge('mark'), { id: 'b', prompt: '{{steps.a.score}}', goto: 'b' }]);
  const expected = (severity: string) => [
    `${severity} steps[1].prompt: the step "a" gives no field "score", only mark`,
    expect.stringContaining(`${severity} steps[1].goto[0].to: this always jumps to its own step`),
  ];
  expect(await planned(s, [flawed])).toEqual(expected('error'));
  await expect(s.define([flawed])).rejects.toThrow('gives no field "score"');
  expect(await planned(s, [flawed], 'planImport')).toEqual(expected('warning'));
});

it.concurrent('names the caller that reads a field which is renamed', async () => {
  const s = await world.scene();
  const caller = (field: string) =>
    workflow('main', [
      { id: 'c', call: 'judge' },
      { id: 'd', prompt: `{{steps.c.${field}}}` },
    ]);
  await s.define([workflow('judge', [judge('score')]), caller('score')]);
  const renamed = workflow('judge', [judge('mark')]);
  expect(await planned(s, [renamed])).toEqual([
    expect.stringMatching(/^warning steps: workflow.main reads .*"score"/),
  ]);
  expect(await planned(s, [renamed, caller('mark')])).toEqual([]);
});

it.concurrent('warns from either side when something shared uses something private', async () => {
  const s = await world.scene();
  const agent = { kind: 'agent', name: 'help', model: 'small', knowledge: ['handbook'] };
  const hidden = { kind: 'collection', name: 'handbook', visibility: 'private' };
  await s.define([{ kind: 'collection', name: 'handbook' }, agent]);
  expect(await planned(s, [hidden])).toEqual([expect.stringMatching(/^warning visibility: .*agent.help/)]);
  expect(await planned(s, [hidden, { ...agent, visibility: 'private' }])).toEqual([]);
  await s.define([hidden]);
  expect(await planned(s, [{ ...hidden, title: 'Handbook' }])).toEqual([]);
  expect(await planned(s, [{ ...agent, title: 'Help' }])).toEqual([
    expect.stringMatching(/^warning knowledge.0.: "handbook" is private/),
  ]);
});

it.concurrent('finds a spend limit that cannot be enforced, whichever change makes it so', async () => {
  const s = await world.scene();
  const agent = { kind: 'agent', name: 'help', model: 'small' };
  const embed = {
    kind: 'embed',
    name: 'site',
    target: 'help',
    sites: ['a.example'],
    limits: { spendUsdPerDay: 5 },
  };
  const unpriced = { kind: 'model', name: 'small', provider: 'gateway', id: 'unpriced' };
  expect(await planned(s, [unpriced, agent, embed])).toEqual([
    expect.stringMatching(/^error limits.spendUsdPerDay: .*has no price/),
  ]);
  expect(await planned(s, [unpriced, { ...agent, limits: { spendUsd: 1 } }])).toEqual([
    expect.stringMatching(/^warning limits.spendUsd: no run will start/),
  ]);
  await s.define([agent, embed]);
  expect(await planned(s, [unpriced])).toEqual([
    expect.stringMatching(/^warning : the embed site would turn every visitor away/),
  ]);
});

it.concurrent("refuses an import's stand-in who would leave a quorum out of reach", async () => {
  const s = await world.scene();
  const { email } = await s.person('member');
  const steps = [{ id: 'ask', approval: { approvers: ['a@old.example', 'b@old.example'], quorum: 2 } }];
  const people = `people: [{ from: "a@old.example", to: "${email}" }, { from: "B@old.example", to: "${email}" }]`;
  expect(await planned(s, [workflow('main', steps)], 'planImport', people)).toEqual([
    expect.stringContaining('a quorum of 2 cannot be reached'),
  ]);
});
