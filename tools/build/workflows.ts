import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import tsconfig from '../../tsconfig.base.json';
import { ROOT } from './bundle';

/** The code that Temporal's sandbox runs, built ahead so that a worker starts without a bundler. */
export async function bundleWorkflows(entry: string, outfile: string): Promise<void> {
  const alias = Object.fromEntries(
    Object.entries(tsconfig.compilerOptions.paths).map(([name, path]) => [`${name}$`, join(ROOT, ...path)]),
  );
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(ROOT, entry),
    // Loaded once for all workflows, in place of once for each. None keeps any state of a workflow's.
    preloadModules: ['@temporalio/workflow', '@temporalio/common', '@forge/domain/flow'],
    logger: new DefaultLogger('WARN'),
    webpackConfigHook: (config) => ({
      ...config,
      context: ROOT,
      resolve: { ...config.resolve, alias: { ...config.resolve?.alias, ...alias } },
    }),
  });
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(outfile, code);
}
