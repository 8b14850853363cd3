import { renameDefinitions } from '../importing/rename';
import { fillPeople } from '../runs/computed-people';
import { emptyScope, evaluate, fillValue } from '../values';
import { configNamesOf, fillInstructions, readDefinitions, validateDefinitions } from '.';

const shop = { kind: 'config', name: 'shop', value: { url: 'https://shop.example', tiers: [10, 20] } };
const workflow = (step: object, fields: object = {}) => ({
  kind: 'workflow',
  name: 'main',
  steps: [{ id: 'a', ...step }],
  ...fields,
});
const filesOf = (...definitions: object[]) =>
  definitions.map((each, index) => ({ path: `${index}.json`, text: JSON.stringify(each) }));
const read = (definition: object): any => readDefinitions(filesOf(definition)).definitions[0]!.definition;
const problemsOf = (...definitions: object[]) =>
  validateDefinitions(filesOf(shop, ...definitions), () => new Map()).problems.map(
    ({ severity, message }) => `${severity}: ${message}`,
  );

it('finds the configs that templates, expressions, code and instructions name, at any depth', () => {
  const steps = [
    { id: 'a', if: 'config.one && config["two-x"] > 1', http: '{{ config.three.url }}/x' },
    { id: 'b', steps: [{ id: 'c', code: 'return config.four + [1].map((config) => config.local)' }] },
    { id: 'd', approval: { approvers: ['{{config.five}}'], message: '\\{{config.escaped}}' } },
  ];
  const agent = read({
    kind: 'agent',
    name: 'main',
    instructions: '{{config.six}} {{ a | b }} \\{{config.no}}',
    steps,
  });
  expect(configNamesOf(agent).sort()).toEqual(['five', 'four', 'one', 'six', 'three', 'two-x']);
});

it.each<[object, string]>([
  [workflow({ http: '{{config.shopp.url}}' }), 'error: there is no config "shopp". Did you mean "shop"?'],
  [
    workflow({ set: { x: 'config.limit' } }),
    'error: there is no config "limit": add it with `forge config set limit VALUE`',
  ],
  [
    workflow({ http: '{{config.shop.urll}}' }),
    'error: cannot fill {{config.shop.urll}}: config.shop has no "urll"',
  ],
  [workflow({ prompt: '{{config}}' }), 'error: write config.NAME'],
  [workflow({ set: { x: 'config[input]' } }), 'error: write config.NAME'],
  [workflow({ code: 'return Object.keys(config)' }), 'error: line 1 of the code: write config.NAME'],
  [
    workflow({ set: { x: 'config.shop-url' } }),
    'error: CEL reads a hyphen as minus: write config["shop-url"]',
  ],
  [
    workflow({ wait: '1s' }, { variables: { a: '{{config.shop}}' } }),
    'warning: this field is no template, so {{config.shop}} stays',
  ],
  [{ kind: 'config', name: 'key', value: { secret: 'KEY' } }, 'error: a secret cannot be used here'],
  [{ kind: 'config', name: 'a.b', value: 1 }, 'error: use up to 64 letters, digits, hyphens or underscores'],
  [{ kind: 'config', name: 'empty' }, 'value'],
])('says what is wrong (%#)', (definition, message) => {
  expect(problemsOf(definition)).toEqual([expect.stringContaining(message)]);
});

it("holds a webhook's filter to configs that exist, so that no sender can supply one", () => {
  const hook = (filter: string) =>
    problemsOf(workflow({ wait: '1s' }), { kind: 'webhook', name: 'hook', target: 'main', filter });
  expect(hook('input.url == config.shop.url')).toEqual([]);
  expect(hook('input.token == config.token')).toEqual([
    expect.stringContaining('there is no config "token"'),
  ]);
  expect(hook('config[input.key]')).toEqual([expect.stringContaining('write config.NAME')]);
});

it.each([
  ['0', 0],
  ['false', false],
  ['null', null],
  ["''", ''],
  ['01234', '01234'],
  ['12345678901234567890', '12345678901234567890'],
])('keeps the value %s', (written, value) => {
  const { definitions, problems } = readDefinitions([
    { path: 'a.yaml', text: `kind: config\nname: a\nvalue: ${written}\n` },
  ]);
  expect(problems).toEqual([]);
  expect(String((definitions[0]!.definition as any).value)).toBe(String(value));
});

it('lets a declared variable win', () => {
  const own = workflow(
    { if: 'config.on', prompt: '{{config.tone}} {{config}}' },
    { variables: { config: {} } },
  );
  expect(problemsOf(own)).toEqual([]);
  expect(configNamesOf(read(own))).toEqual([]);
  const scope = emptyScope({ config: { tone: 'dry' } }, '');
  expect([fillValue('{{config.tone}}', scope), evaluate('config.tone', scope)]).toEqual(['dry', 'dry']);
});

it('fills instructions in one pass, and leaves other braces', () => {
  const instructions =
    '{{who}} {{ config.shop.url }} {{config.note}} {{config.gone}} \\{{config.shop}} {{x | y}}';
  expect(
    fillInstructions(
      read({ kind: 'agent', name: 'a', instructions }),
      { who: '{{config.note}}' },
      { shop: shop.value, note: '{{who}}' },
    ),
  ).toBe('{{config.note}} https://shop.example {{who}} {{config.gone}} {{config.shop}} {{x | y}}');
});

it.each([
  ['C:\\Users\\{{who}}', 'C:\\Users\\ada'],
  ['\\{{other}} \\{{config}}', '\\{{other}} \\{{config}}'],
  ['\\\\{{config.shop}}', '\\{{config.shop}}'],
])('keeps the backslash that is text in the instructions %s', (instructions, filled) => {
  expect(fillInstructions(read({ kind: 'agent', name: 'a', instructions }), { who: 'ada' })).toBe(filled);
});

it('takes roles and groups as approvers from a config, and never from a variable of that name', () => {
  const people = { who: ['Admin', 'group:finance', 'Ada@example.com'] };
  const asked = { approvers: ['{{config.who}}'] };
  expect(fillPeople(asked, { ...emptyScope({}, ''), config: people }).approvers).toEqual([
    'admin',
    'group:finance',
    'ada@example.com',
  ]);
  expect(() => fillPeople(asked, emptyScope({ config: people }, ''))).toThrow('gave "Admin"');
});

it('respells the readers of a config that an import copies', () => {
  const reader = read(workflow({ if: 'config.shop.tiers[0] > 1', http: '{{config.shop.url}}/shop' }));
  renameDefinitions([reader], ({ namespace }) => (namespace === 'config' ? 'shop-copy' : undefined));
  expect(reader.steps[0]).toMatchObject({
    if: 'config["shop-copy"].tiers[0] > 1',
    http: { url: '{{config.shop-copy.url}}/shop' },
  });
});
