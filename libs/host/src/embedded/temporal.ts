import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readValue, writeValue } from '../home/files';
import { isListening, LOOPBACK } from '../processes/ports';
import type { Supervisor } from '../processes/supervisor';
import type { Search } from '../programs/search';
import { findTemporal } from '../programs/temporal-program';
import { choosePort } from './endpoints';
import { temporalFault } from './temporal-check';

const DYNAMIC_CONFIG = {
  // The defaults suit a large cluster, and on one machine add about 80 ms to every step.
  'history.transferProcessorMaxPollRPS': 10_000,
  'system.enableActivityEagerExecution': true,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // Off by default. It keeps queued tasks in another table, and the second setting drains those in the first.
  'matching.enableFairness': true,
  'matching.enableMigration': true,
  // It would report to its makers.
  'frontend.enableServerVersionCheck': false,
};

export async function startTemporal(
  supervisor: Supervisor,
  search: Search,
  namespace: string,
  throwaway: boolean,
): Promise<void> {
  const { home } = supervisor;
  const programRecord = join(home, 'run', 'temporal.program');
  const file = await findTemporal(readValue(programRecord), search);
  writeValue(programRecord, file);

  const folder = join(home, 'temporal');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const port = await choosePort(home, 'temporal');
  const pragmas = ['journal_mode=WAL', `synchronous=${throwaway ? 'OFF' : 'FULL'}`];
  // Go then collects its garbage a fifth as often, and holds more memory.
  const env = { HOME: folder, ...(throwaway && { GOGC: '500' }) };
  const args = [
    'server',
    'start-dev',
    '--headless',
    '--log-level=warn',
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    `--namespace=${namespace}`,
    // Relative, because the name goes into a URL unescaped.
    '--db-filename=temporal.db',
    ...pragmas.map((pragma) => `--sqlite-pragma=${pragma}`),
    ...Object.entries(DYNAMIC_CONFIG).map(([key, value]) => `--dynamic-config-value=${key}=${value}`),
  ];
  await supervisor.keep({
    name: 'temporal',
    // It picks its inner ports before it binds them, and can lose one in between.
    attempts: 3,
    command: () => ({ file, args, cwd: folder, env }),
    isReady: async () =>
      (await isListening(port)) && !(await temporalFault({ address: `${LOOPBACK}:${port}`, namespace })),
  });
}
