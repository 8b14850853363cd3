// Runs after an install. Temporal's native library comes in one package for every platform, with its Rust sources, so
// npm cannot leave out the 135 MB that this machine never loads.
import { readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

function trim() {
  const fromWorker = createRequire(createRequire(import.meta.url).resolve('@temporalio/worker'));
  const needed = dirname(fromWorker('@temporalio/core-bridge/common').getPrebuiltPath());
  const releases = dirname(needed);
  const others = readdirSync(releases).map((name) => join(releases, name));
  for (const path of [...others, join(releases, '..', 'sdk-core')])
    if (path !== needed) rmSync(path, { recursive: true, force: true });
}

try {
  // With npm's `--os` or `--cpu`, the install is meant for another machine.
  if (!process.env.npm_config_os && !process.env.npm_config_cpu) trim();
} catch (error) {
  console.error(`Forge is installed, but kept Temporal's files for other platforms: ${error.message}`);
}
