import fc from 'fast-check';
import { evaluate, holds, type Json, listOf, type Scope, ValueError } from '.';

const seeded = { seed: 13, numRuns: 300 };
const scope: Scope = {
  vars: {
    amount: 10,
    i: 1,
    list: ['a', 2, null],
    car: { constructor: 'Lotus' },
    many: Array.from({ length: 5000 }, (_, i) => i),
  },
  input: '{"lines":[{"price":1.005},{"price":2}]}',
  steps: { a: { n: 7 }, 'cool-off': '[1,2]' },
  previous: undefined,
  lastRun: undefined,
  memory: '',
  item: undefined,
  error: '',
  run: { id: 'r1', startedAt: '2026-01-02T03:04:05Z' },
  output: { ok: true },
  events: {},
  approvals: {},
  visits: 2,
};

describe('evaluate', () => {
  it.each<[string, Json]>([
    ['steps.a.n + 1', 8],
    ['visits < 3 && output.ok', true],
    ['vars.amount * 1.2', 12],
    ['steps.a.n % 2 == 1', true],
    ['steps.a.n / 2', 3.5],
    ['int(7 / 2)', 3],
    ['-steps.a.n', -7],
    ['vars.list[vars.i]', 2],
    ['size(vars.list) / 2', 1.5],
    ['size(vars.car) + "héé".size()', 4],
    ['vars.list + [true]', ['a', 2, null, true]],
    ['2 in vars.list && "n" in steps.a && !("toString" in steps.a)', true],
    ['{"a": 1, "b": "x"} == {"b": "x", "a": 1.0}', true],
    ['vars.amount == "10" || vars.amount == null', false],
    ['vars.car.constructor', 'Lotus'],
    ['visits > 1 ? "again" : 0', 'again'],
    ['"n=" + string(steps.a.n)', 'n=7'],
    ['"a,b".split(",").join("-").substring(vars.i)', '-b'],
    ['round(sum(input.lines.map(l, l.price)), 2)', 3.01],
    [
      '[min([3, 1]), max(3, 4), [1, 2].sum(), round(-2.5), floor(1.9), ceil(1.1), abs(-1)]',
      [1, 4, 3, -3, 1, 2, 1],
    ],
    ['input.contains("lines") && has(input.lines) && !has(input.nope)', true],
    ['steps["cool-off"].map(n, n > 1, n * 2)', [4]],
    ['[[1, 2].all(n, n > 0), [1, 2].exists_one(n, n > 0), steps.a.exists(k, k == "n")]', [true, false, true]],
    ['cel.bind(x, 2, x * x)', 4],
    ['input.?priority.orValue("normal")', 'normal'],
    ['has(steps.later) ? steps.later.n + 1 : 1', 1],
    ['[steps.later.n == null, lastRun == "", has(lastRun.x), previous]', [true, true, false, '']],
    ['steps.a.nope || true', true],
    ['timestamp(run.startedAt) + duration("1h")', '2026-01-02T04:04:05.000Z'],
    ['timestamp(run.startedAt).getHours() + 0.5', 3.5],
    ['type(visits) == int && type(vars.list) == list && type(vars.car) != string', true],
    ['"Order 12".matches("(?i)^order \\\\d+$")', true],
  ])('%s', (expression, value) => {
    expect(evaluate(expression, scope)).toEqual(value);
  });

  it.each([
    ['steps.a.m', 'steps.a has no "m"'],
    ['1 / 0', 'divides by zero'],
    ['"a" + 1', 'no such operation as text + a number'],
    ['vars.list[3]', 'a list of 3'],
    ['min([])', 'an empty list has no min'],
    ['1 +', 'Cannot evaluate 1 +'],
    ['vars.many.map(a, vars.many.map(b, a * b))', 'operations'],
    ['vars.many.exists(a, vars.many.exists(b, a + b < 0)) || true', 'operations'],
    [
      `cel.bind(s, "0123456789", ${'cel.bind(s, s + s, '.repeat(40)}s${')'.repeat(41)}`,
      'larger than the limit',
    ],
    [`cel.bind(s, [1], ${'cel.bind(s, [s, s], '.repeat(40)}s == s${')'.repeat(41)}`, 'operations'],
  ])('refuses %s', (expression, message) => {
    const refusal = expect.objectContaining({
      constructor: ValueError,
      message: expect.stringContaining(message),
    });
    expect(() => evaluate(expression, scope)).toThrow(refusal);
  });

  it('matches without backtracking', () => {
    expect(holds('input.matches("^(a+)+$")', { ...scope, input: `${'a'.repeat(100_000)}!` })).toBe(false);
  });

  it('works through a 5 MB input', () => {
    const input = JSON.stringify(Array.from({ length: 100_000 }, (_, n) => ({ n, note: 'x'.repeat(30) })));
    expect(
      evaluate('size(input.filter(r, r.n % 2 == 0 && r.note.startsWith("x")))', { ...scope, input }),
    ).toBe(50_000);
  });

  it('does arithmetic as JSON numbers do', () => {
    const number = fc.oneof(fc.integer(), fc.double({ min: -1e9, max: 1e9, noNaN: true }));
    fc.assert(
      fc.property(number, fc.integer({ min: 1, max: 1e6 }), (a, b) => {
        const results = evaluate(`[vars.a + ${b}, ${b} * vars.a, vars.a / ${b}, vars.a < ${b}]`, {
          ...scope,
          vars: { a },
        });
        expect(results).toEqual([a + b, b * a, a / b, a < b]);
      }),
      seeded,
    );
  });

  it('gives back any JSON, equal to its copy', () => {
    fc.assert(
      fc.property(fc.json({ maxDepth: 4 }), (text) => {
        const vars = { a: JSON.parse(text), b: JSON.parse(text) };
        expect(evaluate('[vars.a, vars.a == vars.b]', { ...scope, vars })).toEqual([vars.a, true]);
      }),
      seeded,
    );
  });
});

it('holds only for true or false', () => {
  expect(holds('!output.ok', scope)).toBe(false);
  expect(() => holds('steps.a.n', scope)).toThrow('steps.a.n gives a number, where true or false is needed');
});

describe('listOf', () => {
  it.each<[string | Json[], Json[]]>([
    [
      ['{{amount}}', 'b'],
      [10, 'b'],
    ],
    ['{{steps.cool-off}}', [1, 2]],
    ['input.lines.map(l, l.price)', [1.005, 2]],
    ['{{steps.later}}', []],
  ])('reads %j', (each, list) => {
    expect(listOf(each, scope)).toEqual(list);
  });

  it('refuses what is not a list, or too long a one', () => {
    expect(() => listOf('{{steps.a}}', scope)).toThrow(
      '"each" needs a list, but {{steps.a}} gives an object',
    );
    expect(() => listOf('vars.many + vars.many + [1]', scope)).toThrow('10001 items');
  });
});
