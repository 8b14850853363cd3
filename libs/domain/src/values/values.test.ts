import fc from 'fast-check';
import { LIMITS } from '../limits';
import {
  asGiven,
  checkValue,
  cutText,
  extractJson,
  formatDuration,
  type Json,
  parseDuration,
  parseJsonText,
  resolveVariables,
  schemaProblems,
  ValueError,
} from '.';

const seeded = { seed: 7, numRuns: 300 };

describe('durations', () => {
  it.each([
    ['30s', 30_000],
    ['1d12h', 129_600_000],
    ['1.5m', 90_000],
    ['250ms', 250],
    ['1w', 604_800_000],
  ])('reads %s', (text, ms) => {
    expect(parseDuration(text)).toBe(ms);
  });

  it.each(['', '5', '5 m', '-1s', '1y', '3651d'])('refuses "%s"', (text) => {
    expect(() => parseDuration(text)).toThrow(ValueError);
  });

  it('reads back what it writes', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 0, max: LIMITS.durationMs }),
        (ms) => parseDuration(formatDuration(ms)) === ms,
      ),
      seeded,
    );
  });
});

describe('parseJsonText', () => {
  it('reads back any JSON', () => {
    fc.assert(
      fc.property(fc.json({ maxDepth: 5, stringUnit: 'binary' }), (text) => {
        expect(parseJsonText(text)).toEqual(JSON.parse(text));
      }),
      seeded,
    );
  });

  it('keeps the digits of numbers that would be rounded', () => {
    const text =
      '{"id":12345678901234567891,"n":[1e999,1e-999,0.1,-9007199254740993],"s":"\\"9007199254740993"}';
    expect(JSON.stringify(parseJsonText(text))).toBe(text);
  });

  it.each(['', 'nope', '{a:1}', '{12345678901234567891:1}', '007'])('leaves "%s" as text', (text) => {
    expect(parseJsonText(text)).toBeUndefined();
  });

  it('takes exactly the depth that checkValue does', () => {
    const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
    expect(() => checkValue(parseJsonText(nested(100))!, 'It')).not.toThrow();
    expect(parseJsonText(nested(101))).toBeUndefined();
    expect(() => checkValue(JSON.parse(nested(101)), 'It')).toThrow('deeper');
  });
});

describe('extractJson', () => {
  it.each([
    '{"a":1}',
    '\uFEFF{"a":1}\r\n',
    '```json\r\n{"a":1}\r\n```',
    '```json {"a":1}```',
    '<think>maybe {"a":2,"b":3}</think>{"a":1}',
    'maybe {"a":2,"b":3}</think>\n{"a":1}',
    'As [1] says, it is 5" { or so, and {"a":1}. Done.',
    'Not {"a":2,"b":3} but\n```\n{"a":1}\n```',
  ])('finds the object in %j', (reply) => {
    expect(extractJson(reply)).toEqual({ a: 1 });
  });

  it.each(['no json', '{"a": {"b": 1}, "c": ', '{"a": {"b": 1},}', '<think>{"a":1}', "{'a': [1]}"])(
    'finds nothing in %j',
    (reply) => {
      expect(extractJson(reply)).toBeUndefined();
    },
  );

  it('finds any object amid prose', () => {
    fc.assert(
      fc.property(fc.json({ maxDepth: 3 }), fc.lorem(), (text, prose) => {
        expect(extractJson(`${prose}: {"v":${text}} ${prose}`)).toEqual({ v: JSON.parse(text) });
      }),
      seeded,
    );
  });

  it.each(['[', '{"', '[1x]', '```\n', '<think></think>', '{ '])('gets through a megabyte of %j', (piece) => {
    expect(extractJson(piece.repeat(1e6 / piece.length))).toBeUndefined();
  });
});

describe('checkValue', () => {
  it('counts bytes, not characters', () => {
    expect(() => checkValue('x'.repeat(LIMITS.valueBytes), 'The input')).not.toThrow();
    expect(() => checkValue('é'.repeat(LIMITS.valueBytes / 2 + 1), 'The input')).toThrow(
      'The input is larger than the limit of 16 MB',
    );
  });

  it('stops early on a value that repeats itself', () => {
    let value: Json = 'x'.repeat(1000);
    for (let level = 0; level < 60; level++) value = [value, value];
    expect(() => checkValue(value, 'It')).toThrow('larger');
  });
});

describe('cutText', () => {
  it('accounts for every character and splits no pair', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom('a', '😀'), maxLength: 300, size: 'max' }),
        fc.integer({ min: 40, max: 200 }),
        (text, max) => {
          const cut = cutText(text, max);
          if (text.length <= max) return expect(cut).toBe(text);
          const [head, count, tail] = cut.split(/\n\[… (\d+) characters cut …\]\n/);
          expect(cut.length).toBeLessThanOrEqual(max);
          expect(cut.isWellFormed() && text.startsWith(head) && text.endsWith(tail)).toBe(true);
          expect(head.length + Number(count) + tail.length).toBe(text.length);
        },
      ),
      seeded,
    );
  });
});

describe('schemaProblems', () => {
  it('names each problem and where it is', () => {
    const schema = {
      required: ['n'],
      additionalProperties: false,
      properties: { to: { format: 'email' }, tags: { items: { enum: ['a'] } } },
    };
    expect(schemaProblems(schema, { to: 'x', tags: ['b'], extra: 1 })).toEqual([
      'n must have a value',
      'the value must not have this field: "extra"',
      'to must be an email address',
      'tags.0 must be one of: ["a"]',
    ]);
  });

  it.each([
    { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] },
    { $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ type: 'string' }] },
    { items: [{ type: 'string' }], 'x-note': 1 },
    { $async: true, $defs: { s: { type: 'string' } }, items: { $ref: '#/$defs/s' } },
  ])('reads %j', (schema) => {
    expect(schemaProblems(schema, ['a'])).toEqual([]);
    expect(schemaProblems(schema, [1])).toEqual(['0 must be text']);
  });

  it('keeps schemas with the same $id apart', () => {
    expect(schemaProblems({ $id: 'same', type: 'string' }, 'a')).toEqual([]);
    expect(schemaProblems({ $id: 'same', type: 'number' }, 'a')).toHaveLength(1);
  });

  it('matches patterns without backtracking, and keeps two patterns apart', () => {
    const schema = { properties: { a: { pattern: '^(a+)+$' }, b: { pattern: '^\\u0062$' } } };
    expect(schemaProblems(schema, { a: `${'a'.repeat(5000)}!`, b: 'b' })).toEqual([
      'a must match pattern "^(a+)+$"',
    ]);
  });

  it('checks cents and unique items', () => {
    expect(schemaProblems({ multipleOf: 0.01 }, 19.99)).toEqual([]);
    expect(
      schemaProblems({ uniqueItems: true }, [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ]),
    ).toEqual(['the value must not have duplicate items']);
  });

  it.each([{ type: 'strng' }, { $ref: '#/nowhere' }, { $ref: '#' }])('refuses the schema %j', (schema) => {
    expect(() => schemaProblems(schema, 1)).toThrow(ValueError);
  });
});

describe('resolveVariables', () => {
  it('fills defaults and reads text as the type', () => {
    const declared = {
      order: {},
      n: { default: 1 },
      ok: { type: 'boolean' },
      list: { default: [] },
      zip: { default: '' },
      tone: { default: 'calm' },
    } as const;
    expect(
      resolveVariables(declared as any, { order: '007', n: '2.5', ok: 'True', list: '[1]', zip: 12 }),
    ).toEqual({
      order: '007',
      n: 2.5,
      ok: true,
      list: [1],
      zip: '12',
      tone: 'calm',
    });
  });

  it("resolves an earlier run's values to themselves, without those that are gone", () => {
    const declared = { j: { type: 'json' }, any: {}, text: { type: 'string' } } as const;
    const value = fc.oneof(fc.string(), fc.integer().map(String), fc.array(fc.string()));
    const property = fc.property(value, fc.string(), (j, text) => {
      const vars = { j, any: j, text };
      expect(resolveVariables(declared, asGiven(declared, { ...vars, gone: 1 }))).toEqual(vars);
    });
    fc.assert(property, { seed: 1 });
  });

  it('names every problem at once', () => {
    const resolve = () =>
      resolveVariables({ order: {}, n: { default: 1 }, constructor: {} }, { ordr: '1', n: '' });
    expect(resolve).toThrow(expect.objectContaining({ code: 'BAD_INPUT' }));
    expect(resolve).toThrow(
      'There is no variable "ordr". Did you mean "order"? The variable "order" is required. The variable "n" must be a number, not "". The variable "constructor" is required.',
    );
  });
});
