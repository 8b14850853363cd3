import { setFlagsFromString } from 'node:v8';
import { createLogger, loadSettings, runProgram } from '@forge/host';
import { runWorker } from './worker';

// Where memory is plentiful, V8 lets a heap grow fourfold before it collects the workflows that have left the cache.
setFlagsFromString('--heap-growing-percent=30');

runProgram(async () => {
  const settings = loadSettings();
  const log = createLogger(settings, 'worker');
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'A background task failed'));
  await runWorker(settings, log);
  process.exit(0);
});
