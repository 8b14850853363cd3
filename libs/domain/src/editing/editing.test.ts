import fc from 'fast-check';
import { readDefinitions, type Runnable, type Step } from '../definitions';
import {
  deleteStep,
  editedToYaml,
  freshName,
  freshStepId,
  linksFrom,
  linksTo,
  moveStep,
  nameFault,
  pinPrevious,
  readEdited,
  renameStep,
  renameVariable,
  shiftsBetween,
  slugOf,
  stepIdFrom,
  usersOfVariable,
} from '.';

const SEEDED = { seed: 4, numRuns: 100 };
const workflow = (steps: object[], fields = {}) =>
  ({ kind: 'workflow', name: 'w', ...fields, steps }) as Runnable;
const errorsOf = (edited: Runnable) =>
  readDefinitions([{ path: 'w', text: JSON.stringify(edited) }]).problems.filter(
    (p) => p.severity === 'error',
  );

const IDS = ['a', 'ab', 'a-b', 'b'];
const id = fc.constantFrom(...IDS);
const action = fc.oneof(
  fc
    .tuple(id, id)
    .map(([x, y]) => ({ prompt: `{{ steps.${x}.a }} \\{{steps.a}} steps.a {{approvals.${y}}}` })),
  id.map((x) => ({
    set: { n: `steps["${x}"].a + (steps.ab).a + 'steps.a' + ("${x}" in steps ? 'a' : 'b')` },
  })),
  id.map((x) => ({ tool: 'web/fetch', args: { deep: [{ url: `{{steps.${x}[0]}}` }] } })),
  id.map((x) => ({ wait: { event: 'a', timeout: '1d', onTimeout: x } })),
);
const exits = fc.record(
  {
    goto: fc.array(
      id.map((to) => ({ to, if: 'has(steps.a) && steps.?b.hasValue()' })),
      { minLength: 1, maxLength: 3 },
    ),
    onError: id,
    approval: id.map((x) => ({ onReject: x, timeout: '1h', onTimeout: 'reject' })),
  },
  { requiredKeys: [] },
);
const workflows = fc
  .array(fc.tuple(action, exits), { minLength: 4, maxLength: 4 })
  .map((steps) => workflow(steps.map(([own, rest], index) => ({ id: IDS[index], ...own, ...rest }))));

describe('renaming a step', () => {
  it('keeps every link, stays valid and can be undone', () => {
    fc.assert(
      fc.property(workflows, id, (edited, from) => {
        const renamed = renameStep(edited, from, 'fresh');
        const follow = (each: string) => (each === from ? 'fresh' : each);
        expect(errorsOf(renamed)).toEqual([]);
        expect(renamed.steps!.flatMap(linksFrom)).toEqual(
          edited
            .steps!.flatMap(linksFrom)
            .map((link) => ({ ...link, from: follow(link.from), to: follow(link.to) })),
        );
        expect(renameStep(renamed, 'fresh', from)).toEqual(edited);
      }),
      SEEDED,
    );
  });

  it('leaves text that only looks like a reference', () => {
    const steps = (x: string) => [
      { id: x, prompt: `steps.reject \\{{steps.reject}} {{input.steps.reject}} {{steps.${x}}}` },
      {
        id: 'b',
        set: {
          n: `'steps.reject' + input.steps.reject + input.map(steps, steps.reject)[0] + ( steps . ${x} )`,
        },
        approval: { timeout: '1h', onTimeout: 'reject', onReject: x },
      },
    ];
    expect(renameStep(workflow(steps('reject')), 'reject', 'no')).toEqual(workflow(steps('no')));
  });
});

it("follows a variable into an agent's instructions", () => {
  const agent = (x: string) =>
    ({ kind: 'agent', name: 'a', instructions: `Be {{${x}}}`, variables: { [x]: {} } }) as const;
  expect(renameVariable(agent('tone'), 'tone', 'voice')).toEqual(agent('voice'));
  expect(usersOfVariable(agent('tone'), 'tone')).toEqual([['instructions']]);
});

it('brackets a new id that CEL cannot read after a dot', () => {
  const edited = (id: string, read: string) => workflow([{ id, prompt: 'x', stop: { if: `${read}.ok` } }]);
  expect(renameStep(edited('a', 'steps.a'), 'a', 'cool-off')).toEqual(
    edited('cool-off', 'steps["cool-off"]'),
  );
});

it('renames a variable in its place and wherever it is read', () => {
  const edited = (x: string) =>
    workflow(
      [{ id: 'a', prompt: `{{${x}.id}} {{vars.${x}}} {{orders}}`, stop: { if: `vars.${x} == 'order'` } }],
      {
        variables: { [x]: {}, orders: {} },
        memoryKey: `{{${x}}}`,
      },
    );
  expect(JSON.stringify(renameVariable(edited('order'), 'order', 'sale'))).toBe(
    JSON.stringify(edited('sale')),
  );
  expect(usersOfVariable(edited('order'), 'orders')).toEqual([['steps', 0, 'prompt']]);
});

it('deletes a step with the jumps to it and no others, and never reuses an id that is still read', () => {
  fc.assert(
    fc.property(workflows, id, ({ steps = [] }, gone) => {
      const left = deleteStep(steps, gone);
      const jumps = (list: Step[]) =>
        list.flatMap(linksFrom).flatMap(({ from, to, how }) => (how === 'jumps' ? [[from, to]] : []));
      const actions = (list: Step[]) => list.map(({ goto, onError, approval, wait, ...rest }: any) => rest);
      expect(jumps(left)).toEqual(jumps(steps).filter((pair) => !pair.includes(gone)));
      expect(actions(left)).toEqual(actions(steps).filter((step) => step.id !== gone));
      expect(linksTo(left, freshStepId(left, gone))).toEqual([]);
    }),
    SEEDED,
  );
});

it("leaves the articles out of a step's id", () => {
  const descriptions = ['Look up the order', 'The theme of an email', 'Plan A', 'The'];
  expect(descriptions.map(stepIdFrom)).toEqual(['look_up_order', 'theme_of_email', 'plan_a', 'the']);
});

it('makes a usable name of any title', () => {
  expect(slugOf('  Café’s refund: triage!', '-')).toBe('cafes-refund-triage');
  expect(freshName('approve', ['approve_2'])).toBe('approve_3');
  fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 200 }), (title) => {
      const name = freshName(slugOf(title, '_'), ['step_']);
      expect(nameFault(name, ['step_'])).toBeUndefined();
    }),
    SEEDED,
  );
});

describe('what a move changes', () => {
  const steps = [
    { id: 'read-it', prompt: 'Read' },
    { id: 'draft', prompt: '{{previous.text}}', stop: { if: 'previous.ok && !previous["late"]' } },
    { id: 'check', prompt: '{{steps.draft}}', goto: [{ to: 'draft', when: 'it is rude' }], onError: 'sorry' },
    { id: 'send', prompt: 'Send', stop: {} },
    { id: 'sorry', prompt: 'Apologise' },
  ] as Step[];
  const messages = (after: Step[]) =>
    shiftsBetween({ steps }, { steps: after }).map(({ message }) => message);

  it('says nothing when nothing moved', () => expect(messages(steps)).toEqual([]));

  it('tells of previous, a read that comes too early and a loop that is lost', () => {
    expect(messages(moveStep(steps, 2, 1))).toEqual([
      'Step 2 reads step 3, which now comes later and is empty until it has run.',
      'Step 2 now jumps ahead to step 3, so it no longer loops.',
      'Step 3 reads the previous step’s output, which is now step 2.',
    ]);
  });

  it('tells of a handler that is now fallen into, and a step that is cut off', () => {
    expect(messages(moveStep(steps, 4, 3))).toEqual([
      'Step 4 ran only after a jump to it. Now it also runs after step 3.',
    ]);
    expect(messages(moveStep(steps, 3, 2))).toContain('Step 4 never runs now: no step leads to it.');
  });

  it('offers to pin previous only where it was always one step', () => {
    const insert = (list: Step[]) =>
      shiftsBetween({ steps: list }, { steps: list.toSpliced(1, 0, { id: 'x', wait: '1s' }) });
    expect(insert(steps.slice(0, 2))).toMatchObject([{ step: 'draft', pin: 'read-it' }]);
    expect(insert(steps)).toEqual([{ step: 'draft', message: expect.any(String) }]);
    expect(pinPrevious(steps[1]!, 'read-it')).toEqual({
      id: 'draft',
      prompt: '{{steps.read-it.text}}',
      stop: { if: 'steps["read-it"].ok && !steps["read-it"]["late"]' },
    });
  });
});

describe('an edit as YAML', () => {
  it('comes back the same, valid or not', () => {
    const unfinished = workflow(
      [
        { id: 'a', prompt: '', timeout: 'soon', goto: [{ to: 'gone', if: '' }], memory: { write: '' } },
        { id: 'b', tool: '', retry: { attempts: 99 }, each: '' },
        { id: 'c', http: { url: '', headers: { Key: { secret: '' } } } },
        { id: 'd', wait: { event: '' } },
        { id: 'e', set: { n: '' } },
      ],
      { name: '' },
    );
    fc.assert(
      fc.property(workflows, (edited) => void expect(readEdited(editedToYaml(edited))).toEqual(edited)),
      { ...SEEDED, numRuns: 30, examples: [[unfinished], [workflow([])]] },
    );
  });

  it('is read in the long form', () => {
    expect(readEdited('kind: Workflow\nname: w\nsteps: [{id: a, wait: 1s, goto: a, retry: 2}]')).toEqual(
      workflow([{ id: 'a', wait: '1s', goto: [{ to: 'a' }], retry: { attempts: 2 } }]),
    );
  });

  it.each([
    'steps: [',
    'steps: none',
    'colour: red',
    'steps: [{id: a, prompt: x, goto: {to: a, unless: y}}]',
    'steps: [{id: a, prompt: [x]}]',
    'steps: [{id: a, prompt: x, wait: 1s}]',
    'steps: [{id: a, prompt: x}, {id: a, prompt: y}]',
    '---\nkind: agent\nname: b',
  ])('is refused where forms would lose part of it: %s', (rest) => {
    expect(readEdited(`kind: agent\nname: a\n${rest}`)).toBeUndefined();
  });
});
