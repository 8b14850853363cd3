import fc from 'fast-check';
import { mergeCases } from './cases';

it('updates a case in its place, keeps what the file does not give, and adds the new ones', () => {
  const present = [{ input: 'a', expected: 'old', tools: ['t'] }, { input: 'b' }];
  const imported = [{ input: 'b' }, { input: 'a', expected: 'new' }, { input: 'a', vars: { n: 1 } }];
  expect(mergeCases(present, imported)).toEqual({
    cases: [{ input: 'a', expected: 'new', tools: ['t'] }, { input: 'b' }, { input: 'a', vars: { n: 1 } }],
    added: 1,
    updated: 1,
  });
});

it('changes nothing when the same cases are imported again', () => {
  const cases = fc.array(fc.record({ input: fc.constantFrom('a', 'b', 'c'), expected: fc.string() }));
  fc.assert(
    fc.property(cases, cases, (present, imported) => {
      const once = mergeCases(present, imported).cases;
      expect(mergeCases(once, imported)).toEqual({ cases: once, added: 0, updated: 0 });
    }),
    { seed: 16 },
  );
});
