import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addressOfFile, anchorOf, followLink } from './addresses';

it.each([
  ['docs/README.md', 'guides/payment.md', 'guides/payment', ''],
  ['docs/guides/payment.md', '../reference/runs.md#cost', 'reference/runs', 'cost'],
  ['docs/reference/runs.md', '#cost', 'reference/runs', 'cost'],
  ['docs/reference/runs.md', '../README.md', '', ''],
  ['docs/reference/runs.md', '../../examples', 'examples', ''],
  ['docs/reference/runs.md', '../../examples/', 'examples', ''],
  ['examples/README.md', 'hello.yaml', 'examples/hello.yaml', ''],
  ['CHANGELOG.md', 'docs/start/installation.md#upgrade', 'start/installation', 'upgrade'],
  ['docs/README.md', '../CHANGELOG.md', 'changelog', ''],
])('in %s, the link %s leads to "%s"', (page, href, address, anchor) => {
  const target = followLink(page, href)!;
  expect([addressOfFile(target.file), target.anchor]).toEqual([address, anchor]);
});

it('leaves a link to another site alone', () => {
  expect(followLink('docs/README.md', 'https://cel.dev')).toBeUndefined();
});

it('has a page and a heading for every address of the manual that the console names', () => {
  const source = join(__dirname, '../..');
  const named = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .flatMap((file) => [
      ...readFileSync(join(source, file), 'utf8').matchAll(
        /["']((?:start|guides|reference|operating)\/[\w-]+)(?:#([\w-]+))?["']/g,
      ),
    ]);
  expect(named.length).toBeGreaterThan(15);
  for (const [, page, anchor] of named) {
    const text = readFileSync(join(source, '../../../docs', `${page}.md`), 'utf8');
    const anchors = [...text.matchAll(/^#+ (.*)$/gm)].map(([, heading]) => anchorOf(heading!));
    if (anchor) expect(anchors).toContain(anchor);
  }
});
