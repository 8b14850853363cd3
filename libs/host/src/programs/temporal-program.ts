import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { HostError } from '../host-error';
import { withLock } from '../processes/lock';
import { cacheFolder, withOpenUmask } from './cache';
import { cachedFromConda, type CondaPackage, installFromConda } from './conda';
import { findOnPath, isExecutable, type Search } from './search';

const VERSION = '1.7.0';

const FROM_CONDA: CondaPackage = {
  title: 'Temporal',
  name: `temporal-${VERSION}`,
  specs: [`temporalio-cli=${VERSION}`],
};

/** The `temporal` program. `lastUsed` saves asking a conda that failed last time. */
export async function findTemporal(lastUsed: string | undefined, search: Search): Promise<string> {
  return (
    programIn(cachedFromConda(FROM_CONDA, search.env)) ??
    (lastUsed && isExecutable(lastUsed) ? lastUsed : undefined) ??
    programIn(await installFromConda(FROM_CONDA, search)) ??
    findOnPath('temporal', search.env) ??
    (await download(search))
  );
}

function programIn(folder: string | undefined): string | undefined {
  return folder && join(folder, 'temporal');
}

/** Temporal's SDK downloads the makers' build only as part of starting a server, so one is started and stopped. */
async function download({ env, report, signal }: Search): Promise<string> {
  const downloadDir = join(cacheFolder(env), 'downloads');
  const program = join(downloadDir, `temporal-v${VERSION}`);
  if (isExecutable(program)) return program;
  report(`Downloading Temporal ${VERSION} from its makers into ${downloadDir} (only this once)`);
  withOpenUmask(() => mkdirSync(downloadDir, { recursive: true }));
  try {
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = {
      type: 'cached-download',
      version: `v${VERSION}`,
      downloadDir,
      ttl: '3650 days',
    } as const;
    const start = (): ReturnType<typeof TestWorkflowEnvironment.createLocal> =>
      TestWorkflowEnvironment.createLocal({ server: { executable } });
    await (await withLock(join(downloadDir, 'lock'), start, signal)).teardown();
    return program;
  } catch (error) {
    signal.throwIfAborted();
    throw new HostError(
      `Temporal could not be downloaded: ${(error as Error).message}\n` +
        'Put the `temporal` command on the PATH, or install micromamba so that Forge can fetch it, ' +
        'or set TEMPORAL_ADDRESS.',
    );
  }
}
