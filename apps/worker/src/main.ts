import { createLogger, loadSettings, runProgram } from '@forge/host';
import { runWorker } from './worker';

runProgram(async () => {
  const settings = loadSettings();
  const log = createLogger(settings, 'worker');
  process.on('unhandledRejection', (error) => log.error({ err: error }, 'A background task failed'));
  await runWorker(settings, log);
  process.exit(0);
});
