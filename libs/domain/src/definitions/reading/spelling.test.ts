import { readDefinitions, toYaml } from '..';

function read(fields: string, step = 'wait: 1s') {
  const text = `kind: workflow\nname: w\n${fields}\nsteps:\n  - id: a\n    ${step}\n`;
  const { definitions, problems } = readDefinitions([{ path: 'w.yaml', text }]);
  const definition: any = definitions[0]?.definition;
  const said = problems.map(({ severity, message }) => `${severity}: ${message}`);
  return { definition, step: definition?.steps[0], said };
}

test.each([
  '3.10',
  '+15550100',
  '+44',
  '1e3',
  '0x1F',
  '0o17',
  '1.',
  '.5',
  '1.0',
  '-0',
  'True',
  'FALSE',
  '.inf',
])('%s is kept as written wherever text is meant', (text) => {
  const variables = `variables:\n  a: {default: ${text}, type: string}\n  b: {<<: {type: string}, default: ${text}}`;
  const form = `approval: {form: {properties: {f: {type: string, enum: [${text}, 2]}}}}`;
  const headers = `{X-A: ${text}, Content-Type: application/x-www-form-urlencoded}`;
  const http = `http: {url: 'https://a.example', body: {f: [${text}]}, query: {q: ${text}}, headers: ${headers}}`;
  const { definition, step, said } = read(
    variables,
    `${http}\n    ${form}\n  - {id: b, call: other, vars: {v: ${text}}}`,
  );
  expect(said).toEqual([]);
  expect([
    definition.variables.a.default,
    definition.variables.b.default,
    step.http.body.f[0],
    step.http.query.q,
    step.http.headers['X-A'],
    definition.steps[1].vars.v,
  ]).toEqual(Array(6).fill(text));
  expect(step.approval.form.properties.f.enum).toEqual([text, '2']);
});

test('a telephone number is text anywhere, and a number whose spelling would be lost is questioned', () => {
  const { definition, said } = read(
    'variables:\n  phone: {default: +15550100}\n  release: 3.10\n  share: 0.5\nlimits: {spendUsd: 2.50}',
  );
  expect(definition.variables).toEqual({
    phone: { default: '+15550100' },
    release: { default: 3.1 },
    share: { default: 0.5 },
  });
  expect(said).toEqual([
    'warning: 3.10 is read as the number 3.1: write that, or put it in quotes if it is text',
  ]);
});

test('NULL is a name where text is declared, and a case is as a spreadsheet would give it', () => {
  expect(read('variables: {a: {type: string, default: NULL}}').definition.variables.a.default).toBe('NULL');
  const text = 'kind: evaluation\nname: e\ntarget: t\ncases: [{input: 3.10, expected: True}]';
  expect(readDefinitions([{ path: 'e.yaml', text }]).definitions[0]?.definition).toMatchObject({
    cases: [{ input: '3.10', expected: 'True' }],
  });
});

test('in JSON, a number is never in doubt', () => {
  const text = '{"kind": "workflow", "name": "w", "steps": [{"id": "a", "tool": "a/b", "args": {"n": 1.0}}]}';
  expect(readDefinitions([{ path: 'w.json', text }]).problems).toEqual([]);
});

test('a variable cannot default to a secret', () =>
  expect(read('variables: {key: {default: {secret: KEY}}}').said).toEqual([
    expect.stringContaining('a secret cannot be used here'),
  ]));

test('a long number is a number with all its digits, through an export too', () => {
  const args = '{"id":9007199254740993,"rate":0.12345678901234567891}';
  const { definition, step } = read(
    'variables: {rate: 0.12345678901234567891}',
    `tool: a/b\n    args: ${args}`,
  );
  expect(JSON.stringify([step.args, definition.variables])).toBe(
    `[${args},{"rate":{"default":0.12345678901234567891}}]`,
  );
  expect(
    readDefinitions([{ path: 'again', text: toYaml([definition]) }]).definitions[0]?.definition,
  ).toStrictEqual(definition);
});

test.each([
  ['prompt: Post it in #billing', '"#billing" for a comment'],
  ["http: https://a.example\n  - {id: b, prompt: '{{steps.a.items}}'}", 'only status, body, files'],
  ["set: {total: 1}\n  - {id: b, prompt: '{{steps.a.totl}}'}", 'Did you mean "total"'],
  ['tool: a/b\n    args: {n: 1.0}', 'read as the number 1'],
  ['prompt: &co is here', '"&co" for an anchor'],
  ["tool: a/b\n    args: {'{{input}}': 1}", 'in a key is not filled in'],
  ['prompt: Refund order # {{input}} now', '"# {{input}} now" for a comment'],
  ['tool: a/b\n    args:\n      channel: #billing', '"#billing" for a comment'],
  ['tool: a/b\n    args:\n      unit: 4 #12', '"#12" for a comment'],
])('%j has a warning', (step, words) =>
  expect(read('', step).said).toEqual([expect.stringMatching(`^warning: .*${escape(words)}`)]),
);

test.each([
  'prompt: Greet them # briefly',
  'prompt: "Post it" #old',
  'prompt: |\n      Post it in #billing',
  'prompt: Learn C#',
  'prompt: &hi Hello\n  - {id: b, prompt: *hi}',
  'set: {left: 2027 - 11 - 12, share: 0.05}',
])('%j has none', (step) => expect(read('', step).said).toEqual([]));

test.each([
  'input.?x',
  'input.a.?b',
  'input.a?.b',
  'input.x ?? 0',
  'input.n + 1',
  'input.a == 1',
  'input.a ? b : c',
  'input.*',
  'input.n+1',
  'input.a:-none',
])('{{%s}} is refused', (placeholder) =>
  expect(read('', `prompt: '{{${placeholder}}}'`).said).toEqual([
    expect.stringContaining('is an expression'),
  ]),
);

test.each(['input.Any notes?', 'input.Name - first', 'input.@type', 'input.Price + tax'])(
  '{{%s}} is a path',
  (placeholder) => expect(read('', `prompt: '{{${placeholder}}}'`).said).toEqual([]),
);

test.each([
  ['tool: a/b\n    args: {text: Hello, world}', 'put text that holds a comma in quotes'],
  ['tool: a/b\n    args: {amount: 1,000}', 'put text that holds a comma in quotes'],
  ['tool: a/b\n    args: {amount:1}', 'put a space after the colon'],
  ['set: {due: 2027-11-12}', 'quotes of its own'],
  ['set: {zip: 01234}', 'quotes of its own'],
  ['set: {phone: 555-0100}', 'quotes of its own'],
  ['each: [{secret: KEY}]\n    prompt: hi', 'a secret cannot be used here'],
  ["prompt: '{{visits.count}}'", 'visits is a number'],
  ["prompt: '{{run.id.short}}'", 'run.id has no "short"'],
  ["prompt: '{{approvals.a.name}}'\n    approval: true", 'only by, comment, values'],
  ['tool: a/b\n    args: {auth: [{secret: KEY}]}', 'a secret cannot be used here'],
  ['call: other\n    vars: {key: {secret: KEY}}', 'a secret cannot be used here'],
  [
    `http: {url: 'https://a.example', body: x, headers: {content-type: 'text/csv; charset=iso-8859-1'}}`,
    'sent as UTF-8',
  ],
  [
    `http: {url: 'https://a.example', body: {a: 1}, headers: {Content-Type: application/soap+xml}}`,
    'as text',
  ],
])('%j is refused', (step, words) =>
  expect(read('', step).said).toEqual([expect.stringMatching(`^error: .*${words}`)]),
);

function escape(text: string): string {
  return text.replace(/[{}]/g, '\\$&');
}
