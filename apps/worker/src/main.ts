import { createLogger, loadSettings, runProgram } from '@forge/host';
import { runWorker } from './worker';

runProgram(async () => {
  const settings = loadSettings();
  await runWorker(settings, createLogger(settings, 'worker'));
  process.exit(0);
});
