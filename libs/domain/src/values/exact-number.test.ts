import fc from 'fast-check';
import { markByRule } from '../evaluations';
import {
  emptyScope,
  evaluate,
  ExactNumber,
  fillText,
  fillValue,
  fitNumerals,
  parseJson,
  parseJsonText,
  resolveVariables,
  schemaProblems,
  toText,
  valueOfText,
} from '.';

const ORDER = '{"id":9007199254740993,"rate":0.12345678901234567891}';
const scope = emptyScope({}, parseJson(ORDER));

test.each([
  '9007199254740993',
  '-12345678901234567891',
  '0.12345678901234567891',
  '1e999',
  '1E-999',
  `1${'0'.repeat(30)}`,
])('%s is written back as it was read', (numeral) =>
  expect(JSON.stringify(parseJson(`{"€":[${numeral}]}`))).toBe(`{"€":[${numeral}]}`),
);

test('a number that loses nothing is an ordinary one', () => {
  expect(parseJson('[0.30000000000000004, 9007199254740992, 1.500000000000000000, 1e300]')).toEqual([
    0.30000000000000004, 9007199254740992, 1.5, 1e300,
  ]);
});

test('long numbers keep their digits beside any text and any key', () => {
  const text = fc.string({ unit: 'binary' }).map((each) => JSON.stringify(each));
  const numeral = fc.stringMatching(/^-?[1-9]\d{0,25}\.\d{20,30}[1-9]$/);
  fc.assert(
    fc.property(fc.array(fc.oneof(text, numeral)), numeral, (items, last) => {
      const json = `{"list":[${items.join()}],"__proto__":${last}}`;
      expect(JSON.stringify(parseJson(json))).toBe(json);
    }),
    { seed: 14, numRuns: 500 },
  );
});

test('templates, variables and schemas take it as a number', () => {
  expect(fillText('/orders/{{input.id}}', scope)).toBe('/orders/9007199254740993');
  expect(toText(fillValue({ id: '{{input.id}}', rate: '{{input.rate}}' }, scope))).toBe(ORDER);
  const id = new ExactNumber('9007199254740993');
  const declared = {
    a: { type: 'number' },
    b: { type: 'string' },
    c: { default: id },
    d: { type: 'number' },
  } as const;
  expect(resolveVariables(declared, { a: id.numeral, b: id, d: '+5' })).toStrictEqual({
    a: id,
    b: id.numeral,
    c: id,
    d: 5,
  });
  const schema = { properties: { id: { type: 'integer', maximum: new ExactNumber('9223372036854775807') } } };
  expect(schemaProblems(schema, scope.input)).toEqual([]);
  expect(schemaProblems({ properties: { id: { type: 'object' } } }, scope.input)).toEqual([
    'id must be an object',
  ]);
});

test.each([
  ['input', ORDER],
  [
    '[input.id + 1, input.id - 2, -input.id, input.id % 10, input.id * 2 / 2]',
    '[9007199254740994,9007199254740991,-9007199254740993,3,9007199254740993]',
  ],
  [
    '[9007199254740991 + 2, sum([input.id, 2]), int("9007199254740993")]',
    '[9007199254740993,9007199254740995,9007199254740993]',
  ],
  [
    '[input.id == 9007199254740993, input.id == 9007199254740992, input.id > 9007199254740992]',
    '[true,false,true]',
  ],
  [
    '[input.id in [9007199254740993], input.rate < 0.12345678901234567892, type(input.id) == int]',
    '[true,true,true]',
  ],
  [
    '[max(9007199254740992, input.id), abs(-input.id), round(input.id, 2)]',
    '[9007199254740993,9007199254740993,9007199254740993]',
  ],
  [
    '[floor(-9007199254740992.5), round(input.rate, 3), ceil(input.rate), input.rate * 2]',
    '[-9007199254740993,0.123,1,0.24691357802469135]',
  ],
  [
    '[string(input.id), "#" + input.id, [input.id].join()]',
    '["9007199254740993","#9007199254740993","9007199254740993"]',
  ],
  ['input.id == "9007199254740993" && input.id.endsWith("93")', 'true'],
  [`b'{"id":9007199254740993}'.json().id`, '9007199254740993'],
])('%s', (expression, json) => expect(JSON.stringify(evaluate(expression, scope))).toBe(json));

test.each(['1.10', '12e3', '-0', '1.0', '12345678901234567891', '007'])('the text %s stays text', (text) =>
  expect(valueOfText(text)).toBe(text),
);

test('text that is JSON is read as that', () => {
  expect(['42\n', '1.5', 'true', '[1.10]'].map(valueOfText)).toEqual([42, 1.5, true, [1.1]]);
  expect(parseJsonText('{12345678901234567891:1}')).toBeUndefined();
});

test.each([
  [
    '[steps.price > 10, output == 12.5, previous * 2, steps.price + steps.price, -output]',
    [true, true, 25, 25, -12.5],
  ],
  ['[round(output), max(output, 1), sum(steps.all.map(r, r.output)), int(output)]', [13, 12.5, 12.5, 12]],
  ['[steps.price, "v" + output, output == "12.50", output == "12.5"]', ['12.50', 'v12.50', true, false]],
  ['[output.split("."), size(output), input == 12.5]', [['12', '50'], 5, false]],
])('an output of 12.50 is a number beside a number, and else its text: %s', (expression, value) => {
  const [output, previous] = ['12.50', '12.50'];
  const steps = { price: output, all: [{ item: 1, output }] };
  expect(evaluate(expression, { ...emptyScope({}, output), steps, output, previous })).toEqual(value);
});

test("a tool's schema decides between a numeral's two readings", () => {
  const id = new ExactNumber('9007199254740993');
  const properties = {
    prices: { items: { type: 'number' } },
    version: { type: 'string' },
    either: { type: ['string', 'number'] },
    key: { anyOf: [{ type: 'string' }, { type: 'null' }] },
    id: { type: 'integer' },
  };
  const args = { prices: ['12.50', 'free'], version: '1.10', either: '1.10', key: id, id, other: '1.10' };
  expect(fitNumerals(args, { properties })).toEqual({ ...args, prices: [12.5, 'free'], key: id.numeral });
});

test.each([
  [12.5, '12.50', true],
  ['12.50', 12.5, true],
  ['1.10', '1.1', false],
])('the exact scorer, expecting %j of %j, gives %j', (expected, output, passed) =>
  expect(
    markByRule({ type: 'exact' }, { input: '', expected }, { output, tools: [], passages: [] })?.passed,
  ).toBe(passed),
);
