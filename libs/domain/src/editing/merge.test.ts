import fc from 'fast-check';
import type { Runnable, Step } from '../definitions';
import { mergeRunnables, moveStep, renameStep } from '.';

const SEEDED = { seed: 4, numRuns: 200 };
const workflow = (steps: object[], fields = {}) =>
  ({ kind: 'workflow', name: 'w', ...fields, steps }) as Runnable;
const base = workflow(
  ['a', 'b', 'c', 'd'].map((id) => ({ id, prompt: id })),
  { variables: { x: {}, y: {} } },
);

const at = fc.nat(5);
const edit = fc.record({
  does: fc.constantFrom('prompt', 'describe', 'add', 'delete', 'move', 'kind', 'title', 'variable', 'id'),
  at,
  to: at,
});

/** Each edit leaves a mark that starts with `who`. */
const editedBy = (who: string) =>
  fc.array(edit, { maxLength: 5 }).map((edits) =>
    edits.reduce((edited: Runnable, { does, at, to }, count): Runnable => {
      const mark = `${who}${count}`;
      const steps = edited.steps ?? [];
      const change = (next: (step: Step) => object) => steps.map((step, i) => (i === at ? next(step) : step));
      const changes = {
        prompt: { steps: change((step) => ('prompt' in step ? { ...step, prompt: mark } : step)) },
        describe: { steps: change((step) => ({ ...step, description: mark })) },
        add: { steps: steps.toSpliced(at, 0, { id: `new${count}`, prompt: mark }) },
        delete: { steps: steps.toSpliced(at, 1) },
        move: { steps: moveStep(steps, at, to) },
        kind: { steps: change(({ id }) => ({ id, call: mark })) },
        id: { steps: change((step) => ({ ...step, id: `new${count}` })) },
        title: { title: mark },
        variable: { variables: { [mark]: {}, ...edited.variables } },
      };
      return { ...edited, ...changes[does] } as Runnable;
    }, base),
  );
const marks = (value: unknown) => JSON.stringify(value ?? null).match(/(MINE|THEIRS)\d/g) ?? [];

it('gives the only edit, or the same edit, unchanged', () => {
  fc.assert(
    fc.property(editedBy('MINE'), (edited) => {
      for (const [mine, theirs] of [
        [edited, base],
        [base, edited],
        [edited, edited],
      ] as const) {
        const { merged, clashes } = mergeRunnables({ base, mine, theirs });
        expect({ merged, clashes }).toEqual({ merged: edited, clashes: [] });
        expect(Object.keys(merged.variables!)).toEqual(Object.keys(edited.variables!));
      }
    }),
    SEEDED,
  );
});

it('loses no edit but the side of a clash that was not chosen', () => {
  fc.assert(
    fc.property(
      editedBy('MINE'),
      editedBy('THEIRS'),
      fc.constantFrom('mine', 'theirs'),
      (mine, theirs, side) => {
        const { clashes } = mergeRunnables({ base, mine, theirs });
        const { merged } = mergeRunnables(
          { base, mine, theirs },
          Object.fromEntries(clashes.map(({ key }) => [key, side])),
        );
        const dropped = clashes.flatMap((clash) => marks(clash[side === 'mine' ? 'theirs' : 'mine']));
        expect([...marks(merged), ...dropped].sort()).toEqual([...marks(mine), ...marks(theirs)].sort());
        const ids = merged.steps!.map(({ id }) => id);
        expect(new Set(ids).size).toBe(ids.length);
      },
    ),
    SEEDED,
  );
});

it('carries their edit and their new reference over my rename', () => {
  const theirs = workflow([
    { id: 'a', prompt: 'better' },
    ...base.steps!.slice(1),
    { id: 'e', prompt: '{{steps.a}}' },
  ]);
  const { merged, clashes } = mergeRunnables({ base, mine: renameStep(base, 'a', 'first'), theirs });
  expect({ merged, clashes }).toEqual({ merged: renameStep(theirs, 'a', 'first'), clashes: [] });
});

describe('a step that was renamed and edited', () => {
  const pay = { id: 'pay', tool: 'billing/pay', args: { amount: 1 } };
  const [ask, tell] = [
    { id: 'ask', prompt: 'Ask' },
    { id: 'tell', prompt: 'Tell' },
  ];
  const start = workflow([ask, pay, tell]);
  const guarded = workflow([ask, pay, tell].map((step) => ({ ...step, approval: true })));
  const stepsOf = (sides: Omit<Parameters<typeof mergeRunnables>[0], 'base'>) => {
    const { merged, clashes } = mergeRunnables({ base: start, ...sides });
    expect(clashes).toEqual([]);
    return merged.steps;
  };

  it.each([
    ['its tool', [ask, { ...pay, id: 'refund', args: { amount: 2 } }, tell]],
    ['its prompt, though moved', [{ ...tell, id: 'reply', timeout: '1m' }, ask, pay]],
  ])("is known by %s, and keeps the other side's approval", (_, steps) => {
    const expected = steps.map((step) => ({ ...step, approval: true }));
    expect(stepsOf({ mine: workflow(steps), theirs: guarded })).toEqual(expected);
    expect(stepsOf({ mine: guarded, theirs: workflow(steps) })).toEqual(expected);
  });

  it('is known by the record alone, through a swap of ids and a new step with its old id', () => {
    const steps = [
      { id: 'tell', prompt: 'Ask twice' },
      { id: 'ask', prompt: 'Tell twice' },
      { id: 'refund', tool: 'bank/refund' },
    ];
    const fresh = { id: 'pay', wait: '1s' };
    const theirs = workflow([{ ...ask, timeout: '1m' }, { ...pay, approval: true }, tell]);
    const renames: [string, string][] = [
      ['ask', 'x'],
      ['tell', 'ask'],
      ['x', 'tell'],
      ['pay', 'refund'],
    ];
    expect(stepsOf({ mine: workflow([...steps, fresh]), theirs, renames })).toEqual([
      { ...steps[0], timeout: '1m' },
      steps[1],
      { ...steps[2], approval: true },
      fresh,
    ]);
  });

  it.each(['refund', 'send'])('stays one step when the other side calls it %s', (id) => {
    const own = { ...pay, id: 'refund', args: { amount: 2 } };
    const theirs = workflow([ask, { ...pay, id, approval: true }, { ...tell, prompt: `{{steps.${id}}}` }]);
    expect(stepsOf({ mine: workflow([ask, own, tell]), theirs })).toEqual([
      ask,
      { ...own, approval: true },
      { ...tell, prompt: '{{steps.refund}}' },
    ]);
  });

  it.each([
    ['tool', { id: 'look', tool: 'billing/look' }, pay],
    ['prompt', { id: 'poem', prompt: 'Write a poem' }, tell],
  ])('is not another %s that took its place', (_, added, gone) => {
    const mine = workflow([ask, pay, tell].map((step) => (step === gone ? added : step)));
    const { clashes, renamed } = mergeRunnables({ base: start, mine, theirs: guarded });
    expect([clashes.map(({ path }) => path), renamed]).toEqual([[['steps', gone.id]], []]);
  });
});

it('asks about two orders, and about a step that one side edited and the other deleted', () => {
  const mine = { ...base, steps: moveStep(base.steps!, 0, 1).slice(0, 3) };
  const theirs = {
    ...base,
    steps: [...moveStep(base.steps!, 2, 0).slice(0, 3), { id: 'd', prompt: 'kept' }],
  };
  const { clashes } = mergeRunnables({ base, mine, theirs });
  expect(clashes.map(({ path }) => path)).toEqual([['steps', 'd'], ['steps']]);
  const { merged } = mergeRunnables({ base, mine, theirs }, { [clashes[0]!.key]: 'theirs' });
  expect(merged.steps!.map(({ id }) => id)).toEqual(['b', 'd', 'a', 'c']);
});

describe('the step that gives the output', () => {
  const lettered = (ids: string) => workflow([...ids].map((id) => ({ id, prompt: id })));
  const merge = (mine: string, theirs: string, side: 'mine' | 'theirs') => {
    const sides = { base: lettered('abc'), mine: lettered(mine), theirs: lettered(theirs) };
    const { merged, clashes } = mergeRunnables(sides, { '["output"]': side });
    return [merged.steps!.map(({ id }) => id).join(''), ...clashes.map(({ path }) => path.join())];
  };

  it.each([
    ['cab', 'abcd', 'cdab', 'cabd'],
    ['abcd', 'cab', 'cabd', 'cdab'],
    ['abcd', 'abce', 'abced', 'abcde'],
    ['acb', 'abxc', 'acxb', 'abxc'],
  ])('is asked about for %s and %s', (mine, theirs, ifMine, ifTheirs) => {
    expect(merge(mine, theirs, 'mine')).toEqual([ifMine, 'output']);
    expect(merge(mine, theirs, 'theirs')).toEqual([ifTheirs, 'output']);
  });

  it.each([
    ['bac', 'abcd', 'bacd'],
    ['ab', 'abcd', 'abd'],
    ['xabc', 'acb', 'xacb'],
  ])('is plain for %s and %s', (mine, theirs, expected) => {
    expect(merge(mine, theirs, 'mine')).toEqual([expected]);
  });
});
