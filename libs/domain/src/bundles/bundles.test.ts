import fc from 'fast-check';
import type { SkillDefinition } from '../definitions';
import { bundleFiles, readBundle, readFrontMatter } from '.';

const read = (files: Record<string, string | undefined>) =>
  readBundle({ name: 'folder', files: new Map(Object.entries(files)) });
const definitionsOf = (files: Parameters<typeof read>[0]) =>
  read(files).files.map(({ text }) => JSON.parse(text));

it.each([
  ['quotes', '---\ndescription: "Use: often"\n---\nBody'],
  ['a colon without quotes', '---\ndescription: Use: often\n---\n\nBody'],
  ['CRLF', '---\r\ndescription: Use: often\r\n---\r\nBody'],
  ['no-break spaces', '---\ndescription:\u00a0Use:\u00a0often\n---\nBody'],
  ['two lines', '\n--- \ndescription: Use:\n  often\n---\nBody'],
  ['a block', '---\ndescription: >-\n  Use: often\n---\nBody'],
])('reads front matter with %s', (_name, text) => {
  expect(readFrontMatter(text)).toEqual({ fields: { description: 'Use: often' }, body: 'Body' });
});

it('names a skill after its folder, and leaves out litter and what is not text', () => {
  const files = {
    'My Skill/skill.md': '---\ndescription: D\n---\nB',
    'My Skill/logo.png': undefined,
    '__MACOSX/._x': undefined,
  };
  expect(definitionsOf(files)).toEqual([{ kind: 'skill', name: 'my-skill', description: 'D', body: 'B' }]);
  expect(read(files).leftOut.map(({ path }) => path)).toEqual(['logo.png']);
});

it('says which file cannot be read, and why', () => {
  expect(
    read({ 'skills/a/SKILL.md': '---\nname: a\n---\n', '.claude-plugin/plugin.json': '[' }).problems,
  ).toMatchObject([
    { file: '.claude-plugin/plugin.json', message: 'it is not a JSON object' },
    { file: 'skills/a/SKILL.md', message: expect.stringContaining('no description') },
  ]);
});

it('reads back any skill that it has written', () => {
  const text = fc
    .array(fc.constantFrom('---', '\n', ': ', '#', '"', "'", 'é', ' ', 'a', '- '))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, text, text, (description, body, file) => {
      const skill: SkillDefinition = {
        kind: 'skill',
        name: 's',
        description: `a${description}z`,
        body,
        files: { 'a/b.md': file },
        frontMatter: { license: file },
      };
      expect(definitionsOf(Object.fromEntries(bundleFiles({ kind: 'plugin', name: 'p' }, [skill])))).toEqual([
        { kind: 'plugin', name: 'p' },
        skill,
      ]);
    }),
    { seed: 7, numRuns: 200 },
  );
});
