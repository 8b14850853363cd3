import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@forge/domain';
import { assetPath } from '@forge/host';
import { convert } from './convert';

jest.mock('../../../host/src/assets');

const folder = mkdtempSync(join(tmpdir(), 'forge-convert-'));
const program = join(folder, 'converter.mjs');
writeFileSync(
  program,
  "process.on('message', ({ spin }) => { while (spin); process.send({ output: process.env }); });",
);
jest.mocked(assetPath).mockReturnValue(program);
afterEach(() => jest.restoreAllMocks());
afterAll(() => rmSync(folder, { recursive: true }));

const never = new AbortController().signal;

it('stops a conversion at the time limit', async () => {
  jest.replaceProperty(LIMITS as { conversionMs: number }, 'conversionMs', 200);
  expect(await convert('chart', { spin: true }, never)).toEqual({
    error: 'It took longer than the limit of 200ms.',
  });
});

it('runs only so many at once, ends them when cancelled, and hands them no settings', async () => {
  jest.mocked(assetPath).mockClear();
  const cancel = new AbortController();
  const stuck = Array.from({ length: LIMITS.conversionsAtOnce }, () =>
    convert('chart', { spin: true }, cancel.signal).catch((reason) => reason),
  );
  const next = convert('chart', {}, never);
  await new Promise(setImmediate);
  expect(assetPath).toHaveBeenCalledTimes(LIMITS.conversionsAtOnce);
  cancel.abort('cancelled');
  expect(new Set(await Promise.all(stuck))).toEqual(new Set(['cancelled']));
  expect(await next).not.toHaveProperty('output.PATH');
  expect(await next).toHaveProperty('output.TZ', 'UTC');
});
