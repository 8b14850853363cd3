import fc from 'fast-check';
import { type AgentDefinition, readDefinitions } from '../definitions';
import { fillText, type Scope } from '../values';
import { convertImport } from '.';

const target = {
  models: [{ name: 'small', id: 'gpt-4o-mini' }],
  tools: [
    { name: 'web/fetch', untrusted: true },
    { name: 'billing/refund', untrusted: false },
  ],
};

function convert(...contents: unknown[]) {
  const given = contents.map((content, index) => ({
    path: `${index}.json`,
    text: typeof content === 'string' ? content : JSON.stringify(content, null, 2),
  }));
  const { files, problems } = convertImport(given, target);
  const read = readDefinitions(files);
  return {
    agents: read.definitions.map(({ definition }) => definition as AgentDefinition),
    problems: [...problems, ...read.problems].map(
      ({ severity, field, message }) => `${severity} ${field}: ${message}`,
    ),
  };
}

const witsy = (fields: object) => ({ uuid: 'u-1', source: 'witsy', name: 'Café Scout!', ...fields });
const stepOf = (step: object) =>
  convert(witsy({ steps: [{ prompt: 'hi', ...step }] })).agents[0]!.steps![0] as any;

it('converts an agent, with numbered outputs and inline descriptions and defaults', () => {
  const { agents, problems } = convert(
    witsy({
      type: 'support',
      description: 'Finds cafés',
      instructions: 'Be brief',
      engine: 'openai',
      model: 'gpt-4o-mini',
      modelOpts: { temperature: '' },
      schedule: null,
      parameters: [{ name: 'count', type: 'number', description: 'How many', required: true }],
      steps: [
        {
          description: 'Look',
          prompt: '{{ city : Where to look }} {{site::https://a.example}} {{tone:Voice:dry}}',
          tools: ['search_internet', 'refund___a1b2'],
        },
        { prompt: '{{city:ignored}} {{output.1}}', tools: [], agents: ['u-2'], docrepos: [] },
      ],
    }),
    { uuid: 'u-2', name: '助手', steps: [] },
  );
  expect(problems).toEqual([]);
  expect(agents).toEqual([
    {
      kind: 'agent',
      name: 'cafe-scout',
      title: 'Café Scout!',
      description: 'Finds cafés',
      role: 'utility',
      model: 'small',
      instructions: 'Be brief',
      variables: {
        city: { description: 'Where to look' },
        site: { default: 'https://a.example' },
        tone: { description: 'Voice', default: 'dry' },
        count: { description: 'How many', type: 'number' },
      },
      steps: [
        {
          id: 'step1',
          description: 'Look',
          prompt: '{{city}} {{site}} {{tone}}',
          tools: ['web/search', 'billing/refund'],
        },
        { id: 'step2', prompt: '{{city}} {{steps.step1}}', agents: ['agent-u-2'] },
      ],
    },
    { kind: 'agent', name: 'agent-u-2', title: '助手' },
  ]);
});

it('warns of each thing that it leaves out, and repeats no token', () => {
  const { agents, problems } = convert(
    witsy({
      model: 'other',
      modelOpts: { temperature: 0 },
      locale: 'fr-FR',
      schedule: '0 9 * * *',
      webhookToken: 'abcd1234',
      invocationValues: { a: '1' },
      mystery: true,
      steps: [
        {
          prompt: '{{output.9}} {{input}}',
          expert: 'e',
          docrepo: 'd',
          tools: ['run_python_code'],
          agents: ['absent'],
          jsonSchema: '{oops',
        },
        { prompt: '', tools: null },
      ],
    }),
  );
  expect(problems.map((problem) => /^warning (\S+):/.exec(problem)?.[1]).sort()).toEqual(
    [
      'model',
      'modelOpts',
      'locale',
      'schedule',
      'webhookToken',
      'invocationValues',
      'mystery',
      ...['prompt', 'prompt', 'expert', 'docrepo', 'tools[0]', 'agents[0]', 'jsonSchema'].map(
        (field) => `steps[0].${field}`,
      ),
      'steps[1].prompt',
      'steps[1].tools',
    ].sort(),
  );
  expect(agents[0]!.steps).toEqual([
    { id: 'step1', prompt: '\\{{output.9}} {{input_1}}' },
    { id: 'step2', prompt: '{{input}}', tools: ['web/*'] },
  ]);
  expect(JSON.stringify([agents, problems])).not.toContain('abcd1234');
});

it('takes both forms of jsonSchema', () => {
  const schema = { type: 'object', properties: { a: { type: 'string' } } };
  expect(stepOf({ jsonSchema: JSON.stringify(schema) }).schema).toEqual(schema);
  expect(
    stepOf({
      jsonSchema: '{"type": "a word", "n": 1, "ok": "boolean", "ids": "number[]", "rows": [{"a": "string"}]}',
    }).schema,
  ).toEqual({
    type: 'object',
    required: ['type', 'n', 'ok', 'ids', 'rows'],
    properties: {
      type: { type: 'string' },
      n: { type: 'number' },
      ok: { type: 'boolean' },
      ids: { type: 'array', items: { type: 'number' } },
      rows: { type: 'array', items: { ...schema, required: ['a'] } },
    },
  });
});

it('keeps the text around a placeholder as it is, whatever it holds', () => {
  const text = fc
    .string({ unit: fc.constantFrom('{', '}}', '\\', '"', ' ', '\n', '{{"') })
    .map((each) => `"${each}`);
  fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(!/\{\{[^{}"\n]+\}\}/.test(`${before}"${after}`));
      const { agents, problems } = convert(witsy({ steps: [{ prompt: `${before}{{x::X}}${after}` }] }));
      expect(problems).toEqual([]);
      const vars = Object.fromEntries(
        Object.entries(agents[0]!.variables!).map(([name, variable]) => [name, variable.default]),
      );
      expect(fillText((agents[0]!.steps![0] as any).prompt, { vars } as Scope)).toBe(`${before}X${after}`);
    }),
    { seed: 20261225, numRuns: 500 },
  );
});

it.each([
  ['a package file', { name: 'app', version: '1.0.0' }],
  ["another product's workflow", { name: 'Flow', nodes: [], connections: {} }],
  ['prose', 'Dear all,'],
  ['nothing', ''],
  ['broken JSON', '{"name": "a", '],
])('says that %s is neither', (_, content) => {
  expect(convert(content)).toEqual({
    agents: [],
    problems: [expect.stringMatching(/^error : this file is neither/)],
  });
});

it('refuses a link to a remote agent', () => {
  expect(convert(witsy({ source: 'a2a' })).problems).toEqual([expect.stringMatching(/^error source: .*A2A/)]);
});
