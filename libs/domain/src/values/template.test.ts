import fc from 'fast-check';
import { fillText, fillValue, hasPlaceholder, type Json, type Scope } from '.';

const seeded = { seed: 11, numRuns: 300 };
const scope: Scope = {
  vars: { n: 2, x: '5" \\ $& {{y}}' },
  input: '{"alerts":[{"name":"disk"}],"id":12345678901234567891,"First Name":"A"}',
  steps: { a: { total: 3, none: null }, 'cool-off': 'text' },
  previous: undefined,
  lastRun: undefined,
  memory: 'notes',
  item: undefined,
  error: '',
  run: { id: 'r1' },
  output: { ok: true },
  events: {},
  approvals: {},
  visits: 1,
};

describe('templates', () => {
  it.each([
    ['<{{x}}>', '<5" \\ $& {{y}}>'],
    ['{{ n }} {{vars.n}} {{output.ok}} {{run.id}} {{memory}}', '2 2 true r1 notes'],
    ['{{steps.a}} {{steps.cool-off}}', '{"total":3,"none":null} text'],
    ['{{input.alerts.0.name}} {{input.alerts[0].name}} {{input.First Name}}', 'disk disk A'],
    ['{{input.id}}', '12345678901234567891'],
    ['<{{steps.later.x.y}}{{previous.x}}{{lastRun.x}}{{run.scheduledAt}}{{steps.constructor}}>', '<>'],
    ['\\{{n}} {"a":{"b":{{n}}}} {{{n}}} {{', '{{n}} {"a":{"b":2}} {2} {{'],
  ])('fills %s', (template, text) => {
    expect(fillText(template, scope)).toBe(text);
  });

  it('keeps the type of an exact placeholder, at any depth', () => {
    expect(
      fillValue({ a: ['{{n}}', ' {{n}}', '{{steps.a.none}}'], '{{n}}': '{{output}}', c: 1 }, scope),
    ).toEqual({
      a: [2, ' 2', null],
      '{{n}}': { ok: true },
      c: 1,
    });
  });

  it.each([
    ['{{steps.a.totl}}', 'Cannot fill {{steps.a.totl}}: steps.a has no "totl". Did you mean "total"?'],
    ['{{steps.a.constructor}}', 'has no "constructor"'],
    ['{{input.alerts.length}}', 'input.alerts is a list of 1, with no item "length"'],
    ['{{steps.cool-off.x}}', 'is text, so it has no "x"'],
    ['{{nope}}', 'has no "nope"'],
    ['{{n | upper}}', 'is not a placeholder'],
  ])('refuses %s', (template, message) => {
    expect(() => fillText(template, scope)).toThrow(message);
  });

  it('bounds what it makes', () => {
    const big = { ...scope, input: 'x'.repeat(5e6) };
    expect(fillText('{{input}}!', big)).toHaveLength(5e6 + 1);
    expect(() => fillText('{{input}}'.repeat(1000), big)).toThrow('larger than the limit');
    expect(() => fillValue(Array(1000).fill('{{input}}'), big)).toThrow('larger than the limit');
  });

  it('passes any value through untouched', () => {
    const tricky = fc.string({ unit: fc.constantFrom('{{', '}}', 'x', '\\', '$&', '"', '\n') });
    fc.assert(
      fc.property(tricky, fc.jsonValue({ maxDepth: 3 }), (x, v) => {
        const own = { ...scope, vars: { x, v: v as Json } };
        expect(fillValue(['a{{x}}b{{x}}', '{{v}}'], own)).toEqual([`a${x}b${x}`, v]);
      }),
      seeded,
    );
  });

  it('can escape any text', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom('{', '}', 'n', '\\', ' ') }), (text) => {
        const escaped = text.replaceAll('{{', '\\{{');
        expect([fillText(escaped, scope), hasPlaceholder(escaped)]).toEqual([text, false]);
      }),
      seeded,
    );
  });
});
