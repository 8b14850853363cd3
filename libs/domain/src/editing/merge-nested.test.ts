import fc from 'fast-check';
import { flatSteps, placeSteps, type Runnable, stepListsOf } from '../definitions';
import { mergeRunnables, renameStep, type Side, withValue } from '.';

const workflow = (steps: object[], final: object[] = []) =>
  ({ kind: 'workflow', name: 'w', steps, ...(final.length > 0 && { finally: final }) }) as Runnable;
const step = (id: string) => ({ id, prompt: id });
const block = (id: string, ...steps: object[]) => ({ id, steps });
const both = (left: object[], right: object[]) => ({ id: 'both', parallel: { left, right } });
const [x, y, z] = [step('x'), step('y'), step('z')];
const pay = { id: 'pay', tool: 'billing/pay', args: { amount: 1 } };
const dearer = { ...pay, args: { amount: 2 } };

function merge(base: Runnable, mine: Runnable, theirs: Runnable, side: Side = 'mine') {
  const choices = new Proxy({}, { get: () => side });
  const { merged, clashes } = mergeRunnables({ base, mine, theirs }, choices);
  return { merged, asked: clashes.map(({ path }) => path.join('.')) };
}

describe('a step that I moved into a block', () => {
  const [base, mine] = [workflow([pay, block('b', x)]), workflow([block('b', pay, x)])];

  it('takes their edit along', () => {
    expect(merge(base, mine, workflow([dearer, block('b', x)]))).toEqual({
      merged: workflow([block('b', dearer, x)]),
      asked: [],
    });
  });

  it.each([
    ['deleted it', workflow([block('b', x)]), 'steps.pay'],
    ['moved it elsewhere', workflow([block('b', x)], [pay]), 'steps.pay.place'],
    ['deleted the block', workflow([pay]), 'steps.b'],
  ])('is a choice if they %s', (_, theirs, path) => {
    expect(merge(base, mine, theirs, 'mine')).toEqual({ merged: mine, asked: [path] });
    expect(merge(base, mine, theirs, 'theirs')).toEqual({ merged: theirs, asked: [path] });
  });
});

it('asks when each block would be inside the other', () => {
  const base = workflow([block('a', x), block('b', y)]);
  const [mine, theirs] = [workflow([block('b', y, block('a', x))]), workflow([block('a', x, block('b', y))])];
  expect(merge(base, mine, theirs, 'mine')).toEqual({ merged: mine, asked: ['steps.b.place'] });
  expect(merge(base, mine, theirs, 'theirs').merged).toEqual(theirs);
});

it.each([
  ['a block', (one: object) => workflow([block('b', one)])],
  ['a branch', (one: object) => workflow([both([x], [one])])],
  ['finally', (one: object) => workflow([x], [one])],
])('follows a rename in %s', (_, around) => {
  expect(merge(around(pay), around({ ...pay, id: 'refund' }), around(dearer))).toEqual({
    merged: around({ ...dearer, id: 'refund' }),
    asked: [],
  });
});

it('keeps both new steps that share an id, and one of two that are the same', () => {
  const [base, mine] = [workflow([both([x], [y])]), workflow([both([x, pay], [y])])];
  expect(merge(base, mine, workflow([both([x], [y, dearer])]))).toEqual({
    merged: workflow([both([x, { ...pay, id: 'pay_2' }], [y, dearer])]),
    asked: [],
  });
  expect(merge(base, mine, mine)).toEqual({ merged: mine, asked: [] });
});

describe('any two edits', () => {
  const base = workflow([step('v'), block('a', x, block('b', y)), both([z], [step('w')])], [step('end')]);
  const edit = fc.record({
    does: fc.constantFrom('edit', 'add', 'wrap', 'delete', 'move', 'move', 'rename'),
    at: fc.nat(20),
    to: fc.nat(20),
  });
  const editedBy = (who: string) =>
    fc.array(edit, { maxLength: 4 }).map((edits) =>
      edits.reduce((edited, { does, at, to }, count): Runnable => {
        const places = placeSteps(edited);
        const place = places[at % places.length];
        if (!place) return edited;
        const [id, mark] = [`new${count}`, `${who}${count}`];
        const insert = (into: Runnable, one: object) => {
          const lists = stepListsOf(into);
          const { path, steps } = lists[to % lists.length]!;
          return withValue(into, path, (steps as object[]).toSpliced(at % 3, 0, one));
        };
        const without = withValue(edited, place.path, undefined);
        const { steps, finally: final } = {
          edit: () => withValue(edited, [...place.path, 'if'], mark),
          add: () => insert(edited, { id, prompt: mark }),
          wrap: () => withValue(edited, place.path, block(id, place.step)),
          delete: () => without,
          move: () => insert(without, place.step),
          rename: () => renameStep(edited, place.step.id, id),
        }[does]();
        return workflow(steps!, final);
      }, base),
    );
  const prompts = (edited: Runnable) =>
    flatSteps(edited).flatMap((each) => ('prompt' in each ? each.prompt : []));
  const marks = (value: unknown): string[] => JSON.stringify(value).match(/(MINE|THEIRS)\d/g) ?? [];
  const SEEDED = { seed: 4, numRuns: 300 };

  it('give the only edit, or the same edit, unchanged', () => {
    fc.assert(
      fc.property(editedBy('MINE'), (edited) => {
        for (const result of [
          merge(base, edited, base),
          merge(base, base, edited),
          merge(base, edited, edited),
        ])
          expect(result).toEqual({ merged: edited, asked: [] });
      }),
      SEEDED,
    );
  });

  it('never double a step, and neither lose nor bring back one without a choice', () => {
    fc.assert(
      fc.property(
        editedBy('MINE'),
        editedBy('THEIRS'),
        fc.func(fc.constantFrom('mine', 'theirs')),
        (mine, theirs, pick) => {
          const choices = new Proxy({}, { get: (_, key) => pick(String(key)) });
          const { merged, clashes } = mergeRunnables({ base, mine, theirs }, choices);
          const ids = flatSteps(merged).map(({ id }) => id);
          const [own, other, kept] = [prompts(mine), prompts(theirs), prompts(merged)];
          expect([ids, kept]).toEqual([[...new Set(ids)], [...new Set(kept)]]);

          const chosen = JSON.stringify(clashes.map((clash) => clash[pick(clash.key)]));
          for (const prompt of prompts(base)) {
            if (own.includes(prompt) && other.includes(prompt)) expect(kept).toContain(prompt);
            else if (kept.includes(prompt)) expect(chosen).toContain(`"prompt":"${prompt}"`);
          }
          const refused = clashes.map((clash) => clash[pick(clash.key) === 'mine' ? 'theirs' : 'mine']);
          expect(marks([merged, refused])).toEqual(expect.arrayContaining(marks([mine, theirs])));
        },
      ),
      SEEDED,
    );
  });
});
