import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const root = join(__dirname, '..');
const manual = readdirSync(join(root, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const proseOf = (page: string) => readFileSync(join(root, page), 'utf8').replace(/^ *```.*?^ *```/gms, '');

function linksOf(page: string) {
  const links = [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]*))?\)/g),
  ];
  return links.map(([, path, anchor]) => ({ path: path ? join(dirname(page), path) : page, anchor }));
}

/** As GitHub names them. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

it.each(['README.md', 'CHANGELOG.md', ...manual])('every link of %s leads somewhere', (page) => {
  const broken = linksOf(page).filter(
    ({ path, anchor }) => !existsSync(join(root, path)) || (anchor && !anchorsOf(path).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

it("the manual's index lists every page", () => {
  const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ path }) => path)];
  expect(manual.filter((page) => !listed.includes(page))).toEqual([]);
});
