import fc from 'fast-check';
import { readDefinitions, referencesOf, type Runnable, sameDefinition, toYaml } from '..';
import { compareSteps } from '../../copilot';
import {
  copyOfStep,
  endlessLoops,
  followField,
  mergeRunnables,
  missingFields,
  renameStep,
} from '../../editing';
import { allStepsOf, asPart, skillNamesOf, whyNotReusable } from '../../runs';
import { childOf } from '../../values';
import { flatSteps, placeSteps, type Step } from '.';

const read = (body: string) => readDefinitions([{ path: 'f', text: `kind: workflow\nname: w\n${body}` }]);
const problems = (body: string) => read(body).problems.map(({ line, message }) => `${line}: ${message}`);
const workflow = (steps: unknown[], final?: unknown[]) =>
  ({ kind: 'workflow', name: 'w', steps, ...(final && { finally: final }) }) as Runnable;

/** Lines 5, 9, 11, 12 and 14 are its five steps that do something. */
const nested = (fields: Partial<Record<'top' | 'left' | 'right' | 'after' | 'last', string>>) => `steps:
  - id: start
    ${fields.top ?? 'wait: 1s'}
  - id: both
    parallel:
      a:
        - { id: left, ${fields.left ?? 'wait: 1s'} }
      b:
        - { id: right, ${fields.right ?? 'wait: 1s'} }
  - { id: after, ${fields.after ?? 'wait: 1s'} }
finally:
  - { id: last, ${fields.last ?? 'wait: 1s'} }
`;

test.each<[Parameters<typeof nested>[0], string]>([
  [
    { left: 'wait: 1s, goto: after' },
    '9: a jump stays within the branch "a", and "after" is not one of its steps',
  ],
  [{ left: 'wait: 1s, onError: right' }, '9: a jump stays within the branch "a"'],
  [{ after: 'approval: { onReject: left }' }, '12: "left" is inside "both", which no jump leads into'],
  [{ last: 'wait: 1s, goto: start' }, '14: a jump stays within "finally"'],
  [
    { right: 'prompt: "{{steps.left}}"' },
    '11: "left" is in the branch "a", which runs at the same time as this one',
  ],
  [{ right: 'code: "return steps.left"' }, '11: line 1 of the code: "left" is in the branch "a"'],
  [{ after: 'set: { x: steps.left }' }, 'write steps.both.a'],
  [{ after: 'set: { x: steps.last }' }, '12: "last" is a step of "finally"'],
  [{ right: 'steps: [{ id: start, wait: 1s }]' }, '11: another step already has the id "start"'],
  [{ last: 'steps: [{ id: left, wait: 1s }]' }, '14: another step already has the id "left"'],
  [{ left: 'prompt: "{{item}}"' }, '9: "item" exists only'],
  [{ left: 'each: [1], if: item > 1, wait: 1s' }, '9: "if" is tested once'],
  [{ after: 'prompt: "{{run.status}}"' }, '12: run.status exists only in "finally" and "undo"'],
  [{ after: 'prompt: "{{steps.both.c}}"' }, '12: steps.both has no "c"'],
  [{ after: 'steps: []' }, '12: cannot be empty'],
  [{ after: 'steps: [hello]' }, '12: expected a mapping of fields, not text'],
  [{ after: 'parallel: {}' }, '12: name at least one branch'],
  [{ after: 'wait: 1s, first: true' }, '12: unknown field "first": it belongs to a step with "parallel"'],
  [
    { left: 'wait: 1s, undo: { wait: 1s }' },
    '9: an undo is one action: one of prompt, tool, http, sql, call, notify',
  ],
  [{ left: 'wait: 1s, undo: { tool: a/b, goto: left }' }, '9: unknown field "goto": besides its action'],
  [{ left: 'wait: 1s, undo: { tool: a/b, approval: { onReject: left } }' }, '9: an undo cannot go to a step'],
  [
    { left: 'wait: 1s, undo: { tool: a/b, args: { x: "{{steps.right}}" } }' },
    '9: "right" is in the branch "b"',
  ],
  [{ last: 'wait: 1s, undo: { tool: a/b }' }, '14: a step of "finally" is never undone'],
  [{ last: 'wait: { event: late }' }, '14: a run takes no events once it has ended'],
])('%j is refused at its line', (fields, message) => {
  expect(problems(nested(fields))).toEqual([expect.stringContaining(message)]);
});

test('a step reads what is around it, an undo its output, and `finally` the ending', () => {
  const left = `each: [1], steps: [{ id: inner, if: item > 0, prompt: "{{item}} {{steps.start}}", goto: { to: inner, if: visits < 2 },
          undo: { http: { url: "https://a.example/{{output}}/{{item}}/{{run.status}}" }, retry: 2 } }]`;
  expect(problems(nested({ left, last: 'prompt: "{{run.status}} {{error}} {{steps.both.b}}"' }))).toEqual([]);
});

test('depth, branches and steps are limited across the whole definition', () => {
  const wrap = (depth: number): object =>
    depth === 0 ? { id: 'leaf', wait: '1s' } : { id: `b${depth}`, steps: [wrap(depth - 1)] };
  const of = (...steps: object[]) => problems(`steps: ${JSON.stringify(steps)}`).join();
  const many = (stem: string, length: number) =>
    Array.from({ length }, (_, n) => ({ id: stem + n, wait: '1s' }));
  expect(of(wrap(5))).toBe('');
  expect(of(wrap(7))).toMatch(/^3: blocks and branches nest at most 5 deep[^:]*: [^:]*$/);
  expect(
    of({ id: 'p', parallel: Object.fromEntries(many('s', 17).map((step) => [step.id, [step]])) }),
  ).toContain('16 branches');
  expect(of({ id: 'a', steps: many('a', 300) }, ...many('b', 300))).toContain('at most 500 steps');
});

test('YAML is read the same way at any depth', () => {
  const http = '{ url: "https://a.example", headers: { X-Version: 3.10 } }';
  const [{ definition }] = read(
    nested({ left: `http: ${http}, undo: { http: ${http}, retry: 2 }`, last: `http: ${http}` }),
  ).definitions as [any];
  const sent = allStepsOf(definition).flatMap((step) => ('http' in step ? step.http.headers : []));
  expect(sent).toEqual(Array(3).fill({ 'X-Version': '3.10' }));
  expect(allStepsOf(definition).at(-1)).toMatchObject({ id: 'left.undo', retry: { attempts: 2 } });
});

test('what a nested step, an undo or `finally` names is a reference of the definition', () => {
  const inner = { id: 'a', prompt: 'Hi', skills: ['tone'], undo: { call: 'revert' } };
  const http = { url: 'https://a.example', headers: { key: { secret: 'KEY' } } };
  const definition = workflow([{ id: 'p', parallel: { x: [inner] } }], [{ id: 'z', http }]);
  expect(referencesOf(definition).map(({ name }) => name)).toEqual(['tone', 'revert', 'KEY']);
  expect(skillNamesOf(definition)).toEqual(['tone']);
  expect(
    asPart(definition, { kind: 'cleanup', undos: 1, withFinally: true }).steps?.map(({ id }) => id),
  ).toEqual(['a.check', 'a.undo', 'z']);
});

test('any tree of steps is walked once, written and read back, and copied under new ids', () => {
  const { list } = fc.letrec<{ list: object[]; step: object }>((tie) => ({
    list: fc.array(tie('step'), { minLength: 1, maxLength: 3 }),
    step: fc.oneof(
      { maxDepth: 3 },
      fc.constant({ wait: '1s' }),
      fc.record({ steps: tie('list') }),
      fc.record({ parallel: fc.record({ x: tie('list'), y: tie('list') }) }),
    ),
  }));
  fc.assert(
    fc.property(list, (shape) => {
      const definition = workflow(JSON.parse(JSON.stringify(shape)));
      const places = placeSteps(definition);
      places.forEach(({ step }, index) => (step.id = `s${index}`));
      for (const { step, path } of places) expect(path.reduce<unknown>(childOf, definition)).toBe(step);
      const text = toYaml([definition]);
      expect(text.match(/id: s\d+/g)).toEqual(places.map(({ step }) => `id: ${step.id}`));
      expect(
        sameDefinition(readDefinitions([{ path: 'f', text }]).definitions[0]!.definition, definition),
      ).toBe(true);
      const steps = definition.steps!;
      const ids = flatSteps({ steps: [...steps, copyOfStep(steps[0]!, 'copy', steps)] }).map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
    }),
    { seed: 19, numRuns: 40 },
  );
});

describe('editing', () => {
  const sum = { id: 'sum', set: { total: 1 } };
  const use = {
    id: 'use',
    prompt: '{{steps.sum.total}}',
    undo: { tool: 'a/b', args: { n: '{{steps.sum.total}}' } },
  };
  const edited = workflow(
    [{ id: 'p', parallel: { x: [sum, use], y: [{ ...sum, id: 'other' }] } }],
    [{ id: 'z', prompt: '{{steps.p.y.total}}' }],
  );

  test('references follow a renamed step, field or branch', () => {
    expect(JSON.stringify(renameStep(edited, 'sum', 'add'))).not.toContain('sum');
    const field = followField(edited, ['steps', 0, 'parallel', 'y', 0, 'set'], 'total', 'n');
    expect(followField(field, ['steps', 0, 'parallel'], 'y', 'right').finally).toEqual([
      { id: 'z', prompt: '{{steps.p.right.n}}' },
    ]);
  });

  test('two edits of one branch are merged step by step', () => {
    const withBranch = (...x: object[]) => workflow([{ id: 'p', parallel: { x } }]);
    const [base, mine] = [withBranch(sum, use), withBranch({ ...sum, if: 'true' }, use)];
    const added = { id: 'rest', wait: '1s' };
    expect(mergeRunnables({ base, mine, theirs: withBranch(sum, added, use) })).toMatchObject({
      merged: withBranch({ ...sum, if: 'true' }, added, use),
      clashes: [],
    });
    const { clashes } = mergeRunnables({ base, mine, theirs: withBranch({ ...sum, if: 'false' }, use) });
    expect(clashes.map(({ path }) => path)).toEqual([['steps', 'sum', 'if']]);
  });

  test('a plan finds missing fields and endless loops within blocks', () => {
    const steps = [sum, { id: 'use', prompt: '{{steps.sum.totl}}', goto: [{ to: 'sum' }] }];
    const flawed = workflow([{ id: 'block', steps }]);
    expect([...missingFields(flawed), ...endlessLoops(flawed)].map(({ path }) => path.join('.'))).toEqual([
      'steps.0.steps.1.prompt',
      'steps.0.steps.1.goto.0.to',
    ]);
    expect(endlessLoops(workflow([sum, { ...steps[1], if: 'visits < 3' }]))).toEqual([]);
  });

  test('a review names the inner step that changed or moved, and not those around it', () => {
    const after = workflow([
      { id: 'p', parallel: { x: [{ ...sum, if: 'true' }], y: [use, { ...sum, id: 'other' }] } },
    ]);
    expect(compareSteps(edited, after)).toEqual([
      { id: 'sum', change: 'changed', fields: ['if'] },
      { id: 'use', change: 'changed', fields: ['order'] },
      { id: 'z', change: 'removed', fields: [] },
    ]);
  });

  test('a retry does not reuse a block that has gained an approval', () => {
    const steps = (inner: object) =>
      [
        { id: 'block', steps: [inner] },
        { id: 'next', wait: '1s' },
      ] as Step[];
    const why = (inner: object) =>
      whyNotReusable(steps(sum), steps(inner), [{ stepId: 'block', nextStepId: null }], 'next');
    expect([why({ ...sum, description: 'Adds' }), why({ ...sum, approval: true })]).toEqual([
      undefined,
      expect.stringContaining('approval'),
    ]);
  });
});
