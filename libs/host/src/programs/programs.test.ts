import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cacheFolder } from './cache';
import { findPostgres } from './postgres-program';
import type { Search } from './search';
import { findTemporal } from './temporal-program';

/** One that no machine has, so that only this test's stand-ins can be found. */
const MAJOR = 99;

let root: string;
let search: Search;
let reported: string[];

beforeEach(() => {
  // Not the user's own temporary folder, which others may be unable to enter.
  root = mkdtempSync('/tmp/forge-programs-');
  chmodSync(root, 0o755);
  reported = [];
  search = {
    env: { PATH: join(root, 'path'), XDG_CACHE_HOME: join(root, 'cache') },
    report: (message) => reported.push(message),
    signal: new AbortController().signal,
  };
});
afterEach(() => rmSync(root, { recursive: true }));

function script(path: string, body: string): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
  return join(root, path);
}

function programs(folder: string, major = MAJOR): void {
  for (const name of ['postgres', 'initdb', 'temporal']) {
    script(join(folder, name), `echo "${name} (PostgreSQL) ${major}.1"`);
  }
}

/** Its fifth argument is the folder to install into. */
function conda(name: string, ending = ''): void {
  programs('channel');
  script(
    `path/${name}`,
    `echo "$*" >> ${root}/calls; mkdir -p "$5"; cp -R ${root}/channel "$5/bin"; ${ending}`,
  );
}

const calls = () => readFileSync(join(root, 'calls'), 'utf8').trim().split('\n');

it.each(['micromamba', 'mamba', 'conda'])(
  'prefers conda-forge through %s to an installed copy',
  async (name) => {
    programs('path');
    conda(name);
    expect(await findPostgres({ major: MAJOR }, search)).toContain(join(root, 'cache', 'forge'));
    expect(await findTemporal(undefined, search)).toContain(join(root, 'cache', 'forge'));
    expect(calls()[0]).toMatch(/--override-channels --channel conda-forge postgresql=99 pgvector$/);
  },
);

it('installs once when two ask at the same time', async () => {
  conda('micromamba');
  const [first, second] = await Promise.all([1, 2].map(() => findPostgres({ major: MAJOR }, search)));
  expect(first).toBe(second);
  expect(calls()).toHaveLength(1);
});

it('falls back to an installed copy when conda fails, and never uses what it left', async () => {
  programs('path');
  conda('micromamba', 'echo offline >&2; exit 1');
  expect(await findTemporal(undefined, search)).toBe(join(root, 'path', 'temporal'));
  expect(await findTemporal(undefined, search)).toBe(join(root, 'path', 'temporal'));
  expect(reported.join('\n')).toMatch(/micromamba could not install Temporal:[^]*offline/);
});

it('does not ask conda again for a home that has a working copy', async () => {
  programs('path');
  conda('micromamba');
  const lastUsed = join(root, 'path');
  expect(await findPostgres({ major: MAJOR, lastUsed }, search)).toBe(lastUsed);
  expect(existsSync(join(root, 'calls'))).toBe(false);
});

it('runs the package manager only when the person agrees', async () => {
  programs('path', MAJOR - 1);
  programs('channel');
  script('path/brew', `cp ${root}/channel/* ${root}/path`);
  await expect(findPostgres({ major: MAJOR }, search)).rejects.toThrow(
    'needs Postgres 99, which was not found. Install it (`brew install postgresql@99`)',
  );
  await expect(findPostgres({ major: MAJOR }, { ...search, confirm: async () => false })).rejects.toThrow();
  expect(await findPostgres({ major: MAJOR }, { ...search, confirm: async () => true })).toMatch(/\/path$/);
});

it("keeps root's programs where Postgres's account can reach them", () => {
  const getuid = jest.spyOn(process, 'getuid').mockReturnValue(0);
  expect(cacheFolder({ HOME: root })).toBe(join(root, '.cache', 'forge'));
  chmodSync(root, 0o700);
  expect(cacheFolder({ HOME: root })).toBe('/var/cache/forge');
  getuid.mockReturnValue(1000);
  expect(cacheFolder({ HOME: root })).toBe(join(root, '.cache', 'forge'));
  getuid.mockRestore();
});
