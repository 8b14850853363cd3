import { createLogger, HostError, loadSettings } from '@forge/host';
import { runWorker } from './worker';

async function main(): Promise<void> {
  const settings = loadSettings();
  await runWorker(settings, createLogger(settings, 'worker'));
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error instanceof HostError ? error.message : error);
    process.exit(1);
  },
);
