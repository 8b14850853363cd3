import fc from 'fast-check';
import { wireNames } from '..';

const VALID = /^[A-Za-z_][\w-]{0,63}$/;

it('keeps a name readable where it can', () => {
  expect(wireNames(['billing/refund', 'files/read.text', '1up/go'])).toEqual([
    'billing_refund',
    'files_read_text',
    '_1up_go',
  ]);
});

it('tells a.b from a_b, and fits 70 characters', () => {
  const [dotted, plain, ...long] = wireNames([
    's/a.b',
    's/a_b',
    `s/${'x'.repeat(70)}`,
    `s/${'x'.repeat(69)}y`,
  ]);
  expect(plain).toBe('s_a_b');
  expect(dotted).toMatch(/^s_a_b_[0-9a-f]{8}$/);
  expect(new Set(long).size).toBe(2);
  for (const name of long) expect(name).toMatch(/^x{55}_[0-9a-f]{8}$/);
});

it('avoids a tool that is named like the hash of another', () => {
  const [hashed] = wireNames(['s/a.b', 's/a_b']);
  expect(new Set(wireNames(['s/a.b', 's/a_b', hashed!.replace('_', '/')])).size).toBe(3);
});

it('gives any tools valid and distinct names, whatever their order', () => {
  const word = fc.string({
    unit: fc.constantFrom('a', '_', '.', '-', '/', '1', 'é', '🙂', 'x'.repeat(31)),
    maxLength: 4,
  });
  const names = fc.uniqueArray(
    fc.tuple(word, word).map((parts) => parts.join('/')),
    { maxLength: 30, size: 'max' },
  );
  fc.assert(
    fc.property(names, (given) => {
      const wire = wireNames(given);
      expect(wire.filter((name) => !VALID.test(name))).toEqual([]);
      expect(new Set(wire).size).toBe(given.length);
      expect(wireNames(given.toReversed()).toReversed()).toEqual(wire);
    }),
    { seed: 29, numRuns: 500 },
  );
});
