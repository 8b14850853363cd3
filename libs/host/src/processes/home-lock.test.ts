import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { homeLock } from './home-lock';

const home = mkdtempSync(join(tmpdir(), 'forge-home-'));
afterAll(() => rmSync(home, { recursive: true }));

it('refuses a home that is in use, and waits for one whose calls are finishing', async () => {
  const first = await homeLock(home, () => {});
  await expect(homeLock(home, () => {})).rejects.toThrow('already running');

  first.giveNotice();
  const report = jest.fn(() => first.release());
  await homeLock(home, report);
  expect(report.mock.calls).toEqual([[expect.stringContaining('Waiting')]]);
  await expect(homeLock(home, () => {})).rejects.toThrow('already running');
});
