import { withDocumentNames } from './document-names';

it.each([
  [
    ['a.md', 'b.md'],
    ['a.md', 'b.md'],
  ],
  [
    ['docs/a.md', 'docs/old/a.md'],
    ['a.md', 'old/a.md'],
  ],
  [
    ['2023/policy.md', '2024/policy.md'],
    ['2023/policy.md', '2024/policy.md'],
  ],
  [
    ['docs/a.md', 'a.md'],
    ['docs/a.md', 'a.md'],
  ],
  [
    ['a.md', 'docs/a.md'],
    ['a.md', 'docs/a.md'],
  ],
])('names %j as %j', (paths, names) => {
  expect(withDocumentNames(paths.map((path) => ({ path }))).map(({ name }) => name)).toEqual(names);
});
