import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Folder } from './folder';

let root: string;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'forge-folder-'))));
afterEach(() => rmSync(root, { recursive: true }));

it('writes every name inside the folder', async () => {
  const out = join(root, 'out');
  const folder = new Folder(out);
  for (const name of ['../up', '..', '.', '', 'a/b', '..\\up', '.profile'])
    expect(dirname(await folder.save(name, Buffer.from(name)))).toBe(out);
  expect([readdirSync(root), readdirSync(out).length]).toEqual([['out'], 7]);
});

it('replaces nothing, follows no link, and gives the same paths a second time', async () => {
  const out = join(root, 'out');
  mkdirSync(out);
  writeFileSync(join(out, 'a.txt'), 'mine');
  symlinkSync(join(root, 'outside'), join(out, 'a-2.txt'));
  for (const folder of [new Folder(out), new Folder(out)]) {
    const save = async (text: string) => basename(await folder.save('a.txt', Buffer.from(text)));
    expect([await save('one'), await save('one'), await save('two')]).toEqual([
      'a-3.txt',
      'a-4.txt',
      'a-5.txt',
    ]);
  }
  expect([readdirSync(root), readFileSync(join(out, 'a.txt'), 'utf8')]).toEqual([['out'], 'mine']);
});
