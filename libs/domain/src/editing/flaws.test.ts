import type { Runnable, Step } from '../definitions';
import { copyOfStep, endlessLoops, followField, formatPath, missingFields, nameFromTitle } from '.';

const workflow = (steps: object[], fields = {}) =>
  ({ kind: 'workflow', name: 'w', ...fields, steps }) as Runnable;
const group = (properties: object) => ({ type: 'object', properties });

describe('the fields of an output', () => {
  const schema = group({ score: {}, lines: { type: 'array', items: group({ score: {} }) } });
  const judge = { id: 'a', prompt: 'Judge', schema };
  const TOP = ['steps', 0, 'schema', 'properties'];
  const LINE = [...TOP, 'lines', 'items', 'properties'];

  it.each<[object, (string | number)[], object]>([
    [
      { prompt: '{{ steps.a.score }} {{previous.score}}' },
      TOP,
      { prompt: '{{ steps.a.my mark }} {{previous.my mark}}' },
    ],
    [{ prompt: 'score {{score}} \\{{steps.a.score}} {{steps.a.lines[0].score}}' }, TOP, {}],
    [{ prompt: '{{steps.a.lines[0].score}}' }, LINE, { prompt: '{{steps.a.lines[0].my mark}}' }],
    [{ prompt: '{{item.score}}', each: '{{steps.a.lines}}' }, LINE, { prompt: '{{item.my mark}}' }],
    [{ prompt: '{{previous.score}}', onError: 'b' }, TOP, {}],
    [
      { set: { x: 'steps.a.score > steps["a"]["score"]' } },
      TOP,
      { set: { x: 'steps.a["my mark"] > steps["a"]["my mark"]' } },
    ],
    [
      { set: { x: 'steps.a.lines.all(l, l.score > 1)' } },
      LINE,
      { set: { x: 'steps.a.lines.all(l, l["my mark"] > 1)' } },
    ],
  ])('follow a new name in %j', (fields, listedAt, changes) => {
    const reader = { id: 'b', ...fields };
    const followed = followField(workflow([judge, reader]), listedAt, 'score', 'my mark');
    expect(followed.steps![1]).toEqual({ ...reader, ...changes });
  });

  it("follow in a step's own condition, from a form and from a set", () => {
    const steps = (name: string) => [
      { ...judge, stop: { if: `output.${name} > 1` } },
      { id: 'ask', approval: { form: group({ score: {} }) } },
      { id: 'sum', set: { score: `approvals.ask.values.${name} + steps.ask.values.${name}` } },
      { id: 'say', prompt: `{{steps.sum.${name}}}` },
    ];
    const places = [TOP, ['steps', 1, 'approval', 'form', 'properties'], ['steps', 2, 'set']];
    const followed = places.reduce(
      (edited, at) => followField(edited, at, 'score', 'mark'),
      workflow(steps('score')),
    );
    expect(followed).toEqual(workflow(steps('mark')));
    expect(missingFields(workflow(steps('score')))).toEqual([]);
    expect(missingFields(followed).map(({ path }) => formatPath(path))).toEqual([
      'steps[0].stop.if',
      'steps[2].set.score',
      'steps[3].prompt',
    ]);
  });

  it('are missed only where the schema lists them all, and nothing asks whether they are there', () => {
    const messages = (first: object, x: string) =>
      missingFields(workflow([first, { id: 'b', set: { x } }])).map(({ message }) => message);
    expect(messages(judge, 'steps.a.total')).toEqual([
      'the step "a" gives no field "total", only score, lines',
    ]);
    expect(messages(judge, 'has(steps.a.total) ? steps.a.total : 0')).toEqual([]);
    expect(messages(judge, 'steps.a[vars.key] + steps.a.score.deeper + steps.a.size()')).toEqual([]);
    expect(
      messages({ ...judge, schema: { ...schema, additionalProperties: true } }, 'steps.a.total'),
    ).toEqual([]);
    expect(messages({ ...judge, each: [1] }, 'steps.a[0].score')).toHaveLength(1);
    expect(messages({ ...judge, each: [1] }, 'steps.a[0].output.score')).toEqual([]);
    expect(messages({ ...judge, each: [1] }, 'steps.a[0].output.total')).toHaveLength(1);
    expect(messages({ ...judge, each: [1], onItemError: 'continue' }, 'steps.a[0].error')).toEqual([]);
  });

  it("are checked against a callee's last step", () => {
    const caller = workflow([
      { id: 'c', call: 'other' },
      { id: 'd', prompt: '{{steps.c.total}}' },
    ]);
    expect(missingFields(caller)).toEqual([]);
    expect(missingFields(caller, new Map([['other', workflow([judge])]]))).toHaveLength(1);
  });
});

it.each<[object[], string[]]>([
  [[{ goto: [{ to: 'a' }] }], ['steps[0].goto[0].to']],
  [
    [
      {
        goto: [
          { to: 'a', when: 'it is rude' },
          { to: 'a', if: 'true' },
        ],
      },
      {},
    ],
    ['steps[0].goto[1].to'],
  ],
  [[{}, { goto: [{ to: 'a' }] }, {}], ['steps[1].goto[0].to']],
  [[{ goto: [{ to: 'a', if: 'visits < 3' }] }], []],
  [[{ stop: { when: 'it is good' } }, { goto: [{ to: 'a' }] }], []],
  [[{ goto: [{ to: 'c', when: 'it is good' }] }, { goto: [{ to: 'a' }] }, {}], []],
  [[{ goto: [{ to: 'a' }], onError: 'b' }, {}], []],
  [[{ approval: true, goto: [{ to: 'a' }] }], []],
])('finds the loops that nothing leaves in %j', (steps, expected) => {
  const found = endlessLoops(workflow(steps.map((step, at) => ({ id: 'abc'[at], prompt: 'Go', ...step }))));
  expect(found.map(({ path }) => formatPath(path))).toEqual(expected);
});

it('makes the copy of a step loop on itself', () => {
  const looping = (id: string) => ({
    id,
    prompt: `{{steps.${id}}} {{steps.z}}`,
    goto: [{ to: id, when: 'x' }, { to: 'z' }],
  });
  expect(copyOfStep(looping('a') as Step, 'b')).toEqual(looping('b'));
});

it('makes a name of a title in any script', () => {
  expect(['Résumé Größe', 'Łódź Ærø', ''].map((title) => nameFromTitle(title, 'agent'))).toEqual([
    'resume-grosse',
    'lodz-aero',
    '',
  ]);
  const names = ['請求書の確認', '請求書の送付', 'Счета 2'].map((title) => nameFromTitle(title, 'agent'));
  expect(new Set(names).size).toBe(3);
  for (const name of names) expect(name).toMatch(/^agent-[a-z0-9]{4}$/);
  expect(nameFromTitle('Slack 通知', 'agent')).toMatch(/^slack-[a-z0-9]{4}$/);
});
