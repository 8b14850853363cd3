import { chmodSync, existsSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withLock } from '@forge/host';
import { mustRun } from './run-command';

export const ROOT = join(__dirname, '..', '..');

type App = 'api' | 'worker' | 'cli' | 'console' | 'sdk';

/** Makes the `runFolder` of this process and its children. The caller removes it. */
export function makeRunFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'forge-test-'));
  process.env.FORGE_TEST_FOLDER = folder;
  // Some tests run Forge as another user.
  chmodSync(folder, 0o755);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** A folder of this test run's own, so that runs side by side never see each other's half-written builds. */
export function runFolder(): string {
  const folder = process.env.FORGE_TEST_FOLDER;
  if (!folder) throw new Error('The test services are not running. End-to-end tests belong under tests/.');
  return folder;
}

export function distPath(...parts: string[]): string {
  return join(runFolder(), 'dist', ...parts);
}

/** Builds each at most once in a test run, and only when a test needs it. */
export async function build(...apps: App[]): Promise<void> {
  await Promise.all(apps.map(buildOnce));
}

async function buildOnce(app: App): Promise<void> {
  const done = join(runFolder(), `${app}.built`);
  if (existsSync(done)) return;
  await withLock(join(runFolder(), `${app}.lock`), async () => {
    if (existsSync(done)) return;
    await mustRun(process.execPath, ['--import=tsx', 'tools/build/main.ts', `--out=${distPath()}`, app], {
      cwd: ROOT,
    });
    writeFileSync(done, '');
  });
}
