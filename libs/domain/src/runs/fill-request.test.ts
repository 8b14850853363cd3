import fc from 'fast-check';
import type { HttpSource } from '../definitions/steps';
import type { Json } from '../values/json';
import type { Scope } from '../values/scope';
import { fillRequest } from './fill-request';

const seeded = { seed: 20261225, numRuns: 300 };
const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'"\\/?#&=%+ \r\n{}<>\'.\0'),
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
  ),
});

function fill(source: Partial<HttpSource>, x: Json) {
  return fillRequest({ url: 'https://api.example/', ...source }, { vars: { x } } as unknown as Scope);
}

describe('any text', () => {
  const holds = (check: (x: string) => void) => fc.assert(fc.property(awkward, check), seeded);

  it('is one segment of a path, and one value of a query', () =>
    holds((x) => {
      fc.pre(x !== '.' && x !== '..');
      const url = new URL(
        fill({ url: 'https://api.example/a/{{x}}/b?q={{x}}&z=1', query: { r: '<{{x}}>' } }, x).url,
      );
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', x, 'b']);
      expect([...url.searchParams]).toEqual([
        ['q', x],
        ['z', '1'],
        ['r', `<${x}>`],
      ]);
    }));

  it('stays on one line of a header', () =>
    holds((x) =>
      expect(fill({ headers: { 'X-Note': 'a {{x}}' } }, x).headers['x-note']).toMatch(/^a [ -~]*$/),
    ));

  it('is one string of a JSON body, however that is written', () =>
    holds((x) => {
      for (const body of [{ a: '"{{x}}', b: '{{x}}' }, '{"a": "\\"{{x}}", "b": {{x}}}']) {
        const request = fill({ body }, x);
        expect([JSON.parse(request.body!), request.headers['content-type']]).toEqual([
          { a: `"${x}`, b: x },
          'application/json',
        ]);
      }
    }));

  it('is one field of a form, however that is written', () =>
    holds((x) => {
      for (const body of [{ a: '{{x}}', b: 1 }, 'a={{x}}&b=1']) {
        const request = fill({ body, headers: { 'content-TYPE': 'application/x-www-form-urlencoded' } }, x);
        expect([...new URLSearchParams(request.body)]).toEqual([
          ['a', x],
          ['b', '1'],
        ]);
      }
    }));

  it('is sent as it is in a text body', () =>
    holds((x) => expect(fill({ body: '[note] {{x}}' }, x).body).toBe(`[note] ${x}`)));
});

it('escapes a value in markup', () => {
  expect(fill({ body: '<a b="{{x}}"/>', headers: { 'Content-Type': 'text/xml' } }, '"<&').body).toBe(
    '<a b="&#34;&#60;&#38;"/>',
  );
});

it.each([
  ['{{x}}', 'https://other.example/a?b=c', 'https://other.example/a?b=c'],
  ['{{x}}/orders', 'https://other.example/v1', 'https://other.example/v1/orders'],
  ['https://{{x}}.example/', 'tenant', 'https://tenant.example/'],
  ['http://api.example:{{x}}/', 8080, 'http://api.example:8080/'],
])('fills the address %s', (url, x, expected) => expect(fill({ url }, x).url).toBe(expected));

it.each([
  ['https://api.example/a/{{x}}/b', '..', 'cannot stand in the path'],
  ['https://{{x}}.api.example/', 'other.example/', 'cannot stand in the host'],
  ['https://api.example{{x}}', '@other.example', 'cannot stand in the host'],
  ['{{x}}', 'file:///etc/hosts', 'not an http or https address'],
  ['{{x}}', 'https://name:word@api.example/', 'cannot hold a user name'],
])('refuses %s with %s', (url, x, message) => expect(() => fill({ url }, x)).toThrow(message));

it('repeats a name for a list, brackets the fields of an object, and leaves null out', () => {
  const { url } = fill({ query: { q: '{{x}}' } }, { tags: ['a', 'b'], none: null, lines: [{ n: 1 }] });
  expect(decodeURIComponent(new URL(url).search)).toBe('?q[tags]=a&q[tags]=b&q[lines][0][n]=1');
});
