import type { Runnable } from '@forge/domain';
import { locate } from './unfinished';

const schema = { type: 'object' };
const [a, b] = [
  { id: 'a', prompt: 'A', schema },
  { id: 'b', prompt: 'B', schema: { ...schema } },
];
const paths = (path: (string | number)[], value: any, fields: object) =>
  locate([{ path, value, text: '{', message: '' }], { kind: 'agent', name: 'a', ...fields } as Runnable).map(
    (entry) => entry.path,
  );

it('follows its step through a move, and goes with it', () => {
  const path = ['steps', 0, 'schema'];
  expect(paths(path, schema, { steps: [a, b] })).toEqual([path]);
  expect(paths(path, schema, { steps: [b, a] })).toEqual([['steps', 1, 'schema']]);
  expect(paths(path, schema, { steps: [b] })).toEqual([]);
  expect(paths(path, schema, {})).toEqual([]);
});

it('follows a renamed variable, and never passes to another that has an equal default', () => {
  const [path, rows] = [['variables', 'x', 'default'], [1]];
  expect(paths(path, rows, { variables: { y: { default: rows } } })).toEqual([['variables', 'y', 'default']]);
  expect(paths(path, null, { variables: { y: { default: null } } })).toEqual([]);
});
