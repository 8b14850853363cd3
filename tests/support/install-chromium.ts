import { spawnSync } from 'node:child_process';
import { askOnTerminal, findOnPath } from '@forge/host';
import { findChromium } from './chromium';

const APT_INSTALL =
  'apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium-headless-shell';

function whyMissing(): string | undefined {
  try {
    findChromium();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Gets a browser where that is simple, and otherwise says how. The tests that need none run either way. */
async function main(): Promise<void> {
  if (whyMissing() && !process.env.FORGE_CHROMIUM && findOnPath('apt-get', process.env)) {
    const isRoot = process.getuid?.() === 0;
    const command = isRoot ? APT_INSTALL : `sudo sh -c '${APT_INSTALL}'`;
    if (isRoot || (await askOnTerminal(`The browser tests need Chromium. Run \`${command}\` now?`))) {
      console.error('Installing Chromium');
      spawnSync(command, {
        shell: true,
        stdio: 'inherit',
        env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      });
    }
  }
  const reason = whyMissing();
  if (reason) console.error(reason);
}

void main();
