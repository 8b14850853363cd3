import { type JsonObject, schemaProblems } from '@forge/domain';
import fc from 'fast-check';
import { withPlainSchema } from './tool-schema';

const plain = (inputSchema: JsonObject) =>
  withPlainSchema({ name: 'pay', description: 'Pays.', inputSchema });

it('widens a choice to the properties of every branch, and keeps the rule in the description', () => {
  const by = (kind: string) => ({
    properties: { kind: { const: kind }, [kind]: { type: 'string' } },
    required: ['kind', kind],
  });
  const tool = plain({ oneOf: [by('iban'), { $ref: '#/$defs/card' }], $defs: { card: by('card') } });
  expect(tool.inputSchema).toEqual({
    type: 'object',
    properties: {
      kind: { anyOf: [{ const: 'iban' }, { const: 'card' }] },
      iban: { type: 'string' },
      card: { type: 'string' },
    },
    required: ['kind'],
    $defs: { card: by('card') },
  });
  expect(tool.description).toMatch(/^Pays\.\n.*"oneOf"/);
});

it('gives items to every list that has none, and leaves values alone', () => {
  const list = { type: 'array' };
  const filled = { type: 'array', items: {} };
  const around = (each: JsonObject) => ({
    type: 'object',
    properties: {
      default: each,
      rows: { type: 'array', items: { anyOf: [each] } },
      shape: { default: list },
    },
    $defs: { each },
  });
  expect(plain(around(list)).inputSchema).toEqual(around(filled));
  expect(
    plain({ anyOf: [{ properties: { ids: { type: ['array', 'null'] } } }] }).inputSchema.properties,
  ).toEqual({
    ids: { type: ['array', 'null'], items: {} },
  });
});

it('ends on a schema that refers to itself', () => {
  const node = { properties: { id: {} }, allOf: [{ $ref: '#/$defs/node' }, { $ref: '#/$defs/node' }] };
  expect(plain({ $ref: '#/$defs/node', $defs: { node } }).inputSchema.properties).toEqual({ id: {} });
});

it('takes all arguments that the schema took', () => {
  const names = fc.subarray(['a', 'b', 'c']);
  const branch = fc
    .record({ type: fc.constantFrom('string', 'number'), has: names, required: names })
    .map(({ type, has, required }) => ({
      properties: Object.fromEntries(has.map((name) => [name, { type }])),
      required,
      additionalProperties: false,
    }));
  const args = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 1), {
    noNullPrototype: true,
  });
  let fitted = 0;
  fc.assert(
    fc.property(
      fc.constantFrom('anyOf', 'oneOf', 'allOf'),
      fc.array(branch, { minLength: 1, maxLength: 3 }),
      fc.array(args, { minLength: 20 }),
      (key, branches, tried) => {
        const schema = { [key]: branches };
        const fitting = tried.filter((each) => schemaProblems(schema, each).length === 0);
        fitted += fitting.length;
        expect(fitting.flatMap((each) => schemaProblems(plain(schema).inputSchema, each))).toEqual([]);
      },
    ),
    { seed: 13, numRuns: 40 },
  );
  expect(fitted).toBeGreaterThan(20);
});
