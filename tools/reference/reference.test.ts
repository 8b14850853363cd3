import { fillBlocks } from './blocks';
import { documentedKeys } from './comments';
import { table } from './markdown';
import { outdatedPages } from './pages';

it('the manual says what the code does (if not, run `npm run reference`)', () => {
  expect([...outdatedPages().keys()]).toEqual([]);
});

it('replaces a block, and leaves the words around it', () => {
  const fill = (page: string, cell: string) =>
    fillBlocks(page, new Map([['a', table(['A', 'B'], [[cell, '']])]]));
  const first = fill('Before\n\n<!-- generated a -->\n\nAfter\n', 'old');
  const second = fill(first, '$& | new');
  expect(second).toBe(first.replace('| old | |', () => '| $& \\| new | |'));
  expect(second).toMatch(/^Before\n\n.*\| new \| \|.*\n\nAfter\n$/s);
  expect(() => fill('<!-- generated b -->\n', '')).toThrow('"b"');
});

it('reads comments of one line and of several, and names a key that has none', () => {
  const source = `const ALL = {
  // # First
  /** A \`server/*\`. */
  one: 2 * 3,
  bare: 1,

  // # Second
  /**
   * Long,
   * and wrapped.
   */
  two: 2,
};`;
  expect([...documentedKeys(source, ['one', 'two'])]).toEqual([
    ['First', [{ name: 'one', comment: 'A `server/*`.' }]],
    ['Second', [{ name: 'two', comment: 'Long, and wrapped.' }]],
  ]);
  expect(() => documentedKeys(source, ['one', 'bare'])).toThrow('Give bare a');
});
