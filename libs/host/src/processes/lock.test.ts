import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { tryLock, withLock } from './lock';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'forge-lock-'))));
afterEach(() => rmSync(folder, { recursive: true }));

it('names its holder, and is free again once released', async () => {
  await withLock(folder, async () => expect(await tryLock(folder)).toEqual({ heldBy: process.pid }));
  expect(await tryLock(folder)).toHaveProperty('release');
});

it('ignores the claim of an ended process whose id is in use again', async () => {
  writeFileSync(
    join(folder, 'old.claim'),
    JSON.stringify({ pid: process.pid, started: 'before the last boot' }),
  );
  expect(await tryLock(folder)).toHaveProperty('release');
});

it('lets one in at a time', async () => {
  let total = 0;
  const addOne = async () => {
    const seen = total;
    await yieldTurn();
    total = seen + 1;
  };
  await Promise.all(Array.from({ length: 8 }, () => withLock(folder, addOne)));
  expect(total).toBe(8);
});
