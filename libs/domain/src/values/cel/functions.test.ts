import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { CEL_FUNCTIONS, emptyScope, evaluate, type Json, parseJson } from '..';
import { FUNCTION_NAMES } from './functions';
import { readsOfExpression } from './reads';

const of = (expression: string, input: Json = null) => evaluate(expression, emptyScope({}, input));

const page = readFileSync(join(__dirname, '../../../../../docs/reference/expressions.md'), 'utf8');
const rows = [...page.matchAll(/^\| `(.+?)` +\| (.+?) +\| `(.+?)` +\| `(.+?)` +\|$/gm)].map((row) =>
  row.slice(1),
);

describe('the manual', () => {
  it.each(rows)('is right about %s', (form, _gives, example, result) => {
    expect(example).toContain(form!.replace(/\(.*/, '('));
    expect(readsOfExpression(example!)).toEqual([]);
    expect(JSON.stringify(of(example!))).toBe(result);
  });

  it('lists every function, as the editor offers it', () => {
    expect(Object.fromEntries(rows.map((row) => row.slice(0, 2)))).toEqual(CEL_FUNCTIONS);
    const listed = rows.map(([form]) => form!.replace(/^(cel)?\.|\(.*/g, ''));
    // These two are the library's `optional.of` and `optional.none`, which no expression can name.
    expect([...listed, 'of', 'none'].sort()).toEqual([...FUNCTION_NAMES].sort());
  });
});

it.each([
  ["'aaa'.replace('a', 'b', 2)", 'bba'],
  ["'aaa'.replace('a', 'b', 0)", 'aaa'],
  ["'a😀'.replace('', '-')", '-a-😀-'],
  ["'a.b'.replace('.', '$&')", 'a$&b'],
  ["'[1]'.replace('1', '2')", '[2]'],
  ["'a,b'.split(',', 0)", []],
  ["'a,b'.split(',', -1)", ['a', 'b']],
  ["'a1'.extract('[0-9]') == '1'", true],
  ["int('a12'.extract('[0-9]+')) + 1", 13],
  ["'a'.extract('[0-9]')", null],
  ["'a'.extract('a(b*)').orValue('none')", 'none'],
  ["cel.bind(m, 'a'.extract('b'), m.hasValue() ? m.value() : m.orValue('no'))", 'no'],
  ["['😀', 'Ａ', 'a', 'Z', ''].sort()", ['', 'Z', 'a', 'Ａ', '😀']],
  ["['b2', 'a2', 'c1'].sortBy(x, x.substring(1))", ['c1', 'b2', 'a2']],
  ["[duration('1h'), duration('5m')].sort()", ['300s', '3600s']],
  ["[1, 1.0, '1', {'a': 1, 'b': 2}, {'b': 2, 'a': 1}].distinct()", [1, '1', { a: 1, b: 2 }]],
  ['[1, [2, [3, [4]]]].flatten(2)', [1, 2, 3, [4]]],
  ['steps.later.sort()', []],
  ["string(base64.decode('w6k'))", 'é'],
  ["timestamp('2027-03-28T02:30', 'Europe/Paris')", '2027-03-28T01:30:00.000Z'],
  ["timestamp('2027-10-31 02:30', 'Europe/Paris')", '2027-10-31T00:30:00.000Z'],
  ["timestamp('2027-01-05', '+05:30')", '2027-01-04T18:30:00.000Z'],
  ["timestamp('2027-01-05T10:00Z', 'Asia/Tokyo')", '2027-01-05T10:00:00.000Z'],
  [`formatTime('2027-01-05T10:00:00Z', "yyyy-MM-dd'T'HH:mmXXX", '+05:30')`, '2027-01-05T15:30+05:30'],
  ["toCsv([{'a': '=1+1', 'b': -1}, {'c': '+44 20', 'a': [1, 2]}])", `a,b,c\n'=1+1,-1,\n"[1,2]",,+44 20`],
  ["toCsv([{'a': 1, 'b': 2}], ['b'])", 'b\n2'],
])('%s', (expression, value) => {
  expect(of(expression)).toEqual(value);
});

it.each([
  ["[1, 'a'].sort()", 'cannot be put in order'],
  ["[{'a': 1}].sort()", 'use sortBy'],
  ['[1].slice(0, 2)', 'past the end'],
  ['[1].slice(-1, 1)', 'from 0'],
  ['[1].flatten(-1)', 'from 0'],
  ["'ab'.extract('(a)(b)')", 'one group at most'],
  ["base64.decode('a b')", 'not base64'],
  ["parseJson('{a}')", 'not JSON'],
  ["formatTime(now(), 'YYYY-MM-DD')", 'small letters'],
  ["formatTime(now(), '%Y')", 'small letters'],
  ["formatTime(now(), 'HH', 'Mars/Base')", 'not a time zone'],
  ["timestamp('2027-02-30', 'UTC')", 'not a real date'],
  [String.raw`parseCsv('a,b\n1,"2\n3,4')`, 'line 2'],
  [String.raw`parseCsv('a,b\n1,2,3')`, 'column 3'],
  [String.raw`parseCsv('a,a\n1,2')`, 'two columns'],
])('%s fails', (expression, message) => {
  expect(() => of(expression)).toThrow(message);
});

it.each([
  'id,name\n1,"Ana, B"',
  '\uFEFFid,name\r\n1,"Ana, B"\r\n\r\n',
  'id;name;\n1;Ana, B;\n;;\n',
  'sep=;\r\n"id"; name\r\n1;Ana, B',
  '\nid\tname\r1\tAna, B\r',
])('reads the CSV %j', (text) => {
  expect(of('parseCsv(input)', text)).toEqual([{ id: '1', name: 'Ana, B' }]);
});

it('keeps long numbers', () => {
  const input = parseJson('[12345678901234567891, 12345678901234567890, 12345678901234567891, 1]');
  expect(of('toJson(parseJson(toJson(input)).distinct().sort())', input)).toBe(
    '[1,12345678901234567890,12345678901234567891]',
  );
});

it('gives the time of the visit as now', () => {
  expect(evaluate('now()', { ...emptyScope({}, ''), now: new Date(0) })).toBe('1970-01-01T00:00:00.000Z');
});

it.each([
  "input.text.replace('a', input.text)",
  'toJson(input.list.map(x, input.text))',
  'input.list.map(x, input.text).distinct()',
  'input.list.map(x, input.text).sort()',
  'input.list.map(x, input.list).flatten()',
  'input.list.map(x, sha256(input.text))',
  'toCsv(input.list.map(x, {string(x): 1}))',
])('stops %s at a limit', (expression) => {
  const input = { text: 'a'.repeat(2 ** 20), list: [...Array(5000).keys()] };
  expect(() => of(expression, input)).toThrow(/more than \d+ operations|larger than the limit/);
});

it('reads back the CSV and the base64 that it writes, and replaces as JavaScript does', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab,;"\n é') }).map((rest) => `x${rest}`);
  fc.assert(
    fc.property(fc.array(fc.record({ a: text, b: text }, { noNullPrototype: true })), text, (rows, word) => {
      expect(of('parseCsv(toCsv(input))', rows)).toEqual(rows);
      expect(of('string(base64.decode(base64.encode(input)))', word)).toBe(word);
      expect(of("input.replace('a', 'aa')", word)).toBe(word.replaceAll('a', 'aa'));
    }),
    { seed: 1 },
  );
});
