import { readDefinitions, type Runnable, type Step } from '..';
import { renameStep, renameVariable } from '../../editing';
import { usesOf } from '../../runs/uses';

function read(code: string) {
  const text = `kind: workflow
name: w
variables: { order: {} }
steps:
  - { id: first, set: { n: 1 } }
  - id: script
    code: |
${code.replace(/^/gm, '      ')}`;
  return readDefinitions([{ path: 'w.yaml', text }]);
}

it.each([
  ['const a = 1;\nreturn a +* 2;', 9, 'line 2 of the code: not valid JavaScript: Unexpected token'],
  ['const a = 1;\n\nreturn steps.frist;', 10, 'line 3 of the code: there is no step "frist"'],
  ['return order', 8, 'write the variable as vars.order'],
  ['return vars.ordr', 8, 'there is no variable "ordr"'],
  ['return item', 8, '"item" exists only'],
  ['return fetch("https://example.com")', 8, '"fetch" is not a known name'],
  ['total = 1; return total', 8, '"total" is not a known name'],
  ['{ const a = 1; }\nreturn a', 9, '"a" is not a known name'],
  ['return await 1', 8, 'nothing to await'],
  ['import fs from "fs"', 8, 'no modules'],
  ['return import("fs")', 8, 'no modules'],
  ['with (input) return 1', 8, 'strict mode'],
  ['}); (function () {', 8, 'Unexpected token'],
  ['return 9007199254740993', 8, 'write 9007199254740993n'],
  ['[1].map(() => { return 1; })', 7, 'no "return"'],
])('%j has a problem on line %d', (code, line, message) => {
  expect(read(code).problems).toMatchObject([{ line, message: expect.stringContaining(message) }]);
});

it.each([
  'return input.map((item, { a: [error = 1], ...output }) => [item, error, output])',
  'try { return f(); } catch (error) { return error.message; } function f() { return arguments; }',
  'if (input) { var late = 1; } return { late, fetch: 1, [late]: 2 }.fetch',
  'outer: for (const [a, b] of input) { if (a > b) continue outer; } return typeof process',
  'class A { static n = 1; go() { return A.n; } } switch (1) { case 1: const b = new A(); return b; }',
  'return steps.hasOwnProperty("first") && `{{not a placeholder}}`',
])('%j is valid', (code) => {
  expect(read(code).problems).toEqual([]);
});

it('loads only the outputs that the code can read', () => {
  const uses = (code: string) => usesOf({ id: 'a', code } as Step);
  expect(uses('return [steps.a.n, steps?.["b-c"], "steps.d"]')).toMatchObject({
    steps: ['a', 'b-c'],
    previous: false,
  });
  expect(uses('return { steps, previous }')).toMatchObject({ steps: 'all', previous: true });
  expect(uses('return steps[input]').steps).toBe('all');
  expect(uses('const steps = {}; return steps.a').steps).toEqual([]);
});

it('follows a renamed step or variable', () => {
  const edited = read('return [steps.first.n, steps["first"], vars.order, "steps.first"]').definitions[0]!
    .definition;
  expect(
    renameVariable(renameStep(edited as Runnable, 'first', 'count'), 'order', 'id').steps![1],
  ).toMatchObject({
    code: expect.stringContaining('[steps.count.n, steps["count"], vars.id, "steps.first"]'),
  });
});
