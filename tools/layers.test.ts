import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { byFolder, findCircles, findUpwardImports, LAYERS, readImports } from './layers';

const importsIn = (root: string) => readImports(join(__dirname, '..', root));

test.each([
  'libs/domain',
  'libs/clients',
  'libs/host',
  'libs/services',
  'libs/activities',
  'apps/api',
  'apps/worker',
  'apps/cli',
  'apps/console',
])('no files of %s import each other in a circle', (project) =>
  expect(findCircles(importsIn(`${project}/src`))).toEqual([]),
);

test.each(Object.entries(LAYERS))('the folders of %s import one way', (root, layers) => {
  const files = importsIn(root);
  const folders = byFolder(files);
  expect([...folders.keys()]).toEqual(expect.arrayContaining(Object.values(layers).flat()));
  expect(findCircles(folders)).toEqual([]);
  expect(findUpwardImports(files, layers)).toEqual([]);
});

test('finds a circle of types, a pair of folders, and a kernel that knows a feature', () => {
  const root = mkdtempSync(join(tmpdir(), 'forge-layers-'));
  for (const [file, text] of Object.entries({
    'issues/a.ts': "import type { B } from './b';",
    'issues/b.ts': "export * from './a'; import { end } from '../runs';",
    'issues/c.ts': "const later = () => import('./c');",
    'runs/index.ts': "import { c } from '../issues/c';",
  })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  const files = readImports(root);
  rmSync(root, { recursive: true });
  expect(findCircles(files)).toEqual(['issues/a.ts > issues/b.ts > issues/a.ts']);
  expect(findCircles(byFolder(files))).toEqual(['issues > runs > issues']);
  expect(findUpwardImports(files, { kernel: ['runs'] })).toEqual(['runs/index.ts > issues/c.ts']);
});
