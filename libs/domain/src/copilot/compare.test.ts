import fc from 'fast-check';
import { compareFields, compareSteps } from './compare';

const steps = fc.uniqueArray(
  fc.record({ id: fc.constantFrom(...'abcdef'), prompt: fc.constantFrom('x', 'y') }),
  { selector: ({ id }) => id },
);

it('lists no change exactly when the steps are the same, and every step that came or went', () => {
  fc.assert(
    fc.property(steps, steps, (before, after) => {
      const changes = compareSteps({ steps: before }, { steps: after });
      const listed = (change: string) => changes.filter((each) => each.change === change).map(({ id }) => id);
      const only = (these: typeof before, those: typeof before) =>
        these.map(({ id }) => id).filter((id) => !those.some((step) => step.id === id));
      expect(changes.length === 0).toBe(JSON.stringify(before) === JSON.stringify(after));
      expect([listed('new'), listed('removed')]).toEqual([only(after, before), only(before, after)]);
      expect(compareSteps({ steps: after }, { steps: after })).toEqual([]);
    }),
    { seed: 9 },
  );
});

it('marks the step that moved, and not those that it passed', () => {
  const of = (ids: string) => [...ids].map((id) => ({ id, prompt: id }));
  expect(compareSteps({ steps: of('abcd') }, { steps: of('dabc') })).toEqual([
    { id: 'd', change: 'changed', fields: ['order'] },
  ]);
});

it('gives a row to a field that has no label', () => {
  expect(
    compareFields(
      { kind: 'schedule', name: 'a' },
      { name: 'a', catchUp: '2h', vars: { n: 1 } },
      { name: 'Name' },
    ),
  ).toEqual([
    { label: 'Name', now: 'a', proposed: 'a' },
    { label: 'Catch up', now: null, proposed: '2h' },
    { label: 'Vars', now: null, proposed: 'n: 1' },
  ]);
});
