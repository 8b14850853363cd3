import type { Runnable } from '@forge/domain';
import { followRename, locate, withinStep } from './unfinished';

const schema = { type: 'object' };
const [a, b] = [
  { id: 'a', prompt: 'A', schema },
  { id: 'b', prompt: 'B', schema: { ...schema } },
];
const paths = (path: (string | number)[], value: any, fields: object) =>
  locate([{ path, value, text: '{', message: '' }], { kind: 'agent', name: 'a', ...fields } as Runnable).map(
    (entry) => entry.path,
  );

it.each([
  ['schema', schema],
  ['args', undefined],
])('follows its step through any move or rename, and goes with it: %s', (field, value) => {
  const edited = (fields: object) => ({ kind: 'agent', name: 'a', ...fields }) as Runnable;
  const block = (...steps: object[]) => ({ id: 'block', steps });
  const path = ['steps', 0, 'steps', 0, field];
  const typed = [
    { path, within: withinStep(edited({ steps: [block(a, b)] }), path), value, text: '{', message: '' },
  ];
  const at = (fields: object, entries = locate(typed, edited({ steps: [block(a)] }))) =>
    locate(entries, edited(fields)).map((entry) => entry.path.join('.'));
  expect(at({ steps: [block(a, b)] })).toEqual([`steps.0.steps.0.${field}`]);
  expect(at({ steps: [block(b, a)] })).toEqual([`steps.0.steps.1.${field}`]);
  expect(at({ steps: [block(b), a] })).toEqual([`steps.1.${field}`]);
  expect(at({ finally: [{ id: 'p', parallel: { x: [a] } }] })).toEqual([`finally.0.parallel.x.0.${field}`]);
  expect(at({ steps: [b, { ...a, id: 'c' }] }, followRename(typed, 'a', 'c'))).toEqual([`steps.1.${field}`]);
  expect(at({ steps: [block(b)] })).toEqual([]);
  expect(at({})).toEqual([]);
});

it('follows a renamed variable, and never passes to another that has an equal default', () => {
  const [path, rows] = [['variables', 'x', 'default'], [1]];
  expect(paths(path, rows, { variables: { y: { default: rows } } })).toEqual([['variables', 'y', 'default']]);
  expect(paths(path, null, { variables: { y: { default: null } } })).toEqual([]);
});
