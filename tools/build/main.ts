import { chmod, cp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { bundle, bundleForPages, onlyWhatIsUsed, ROOT } from './bundle';
import type { Client } from './documents';

/** Typed GraphQL documents, which the linter and the type check need too. */
async function documents(...clients: Client[]): Promise<void> {
  const { generateDocuments } = await import('./documents.js');
  for (const client of clients) await generateDocuments(client);
}

/** What each application puts into the output folder. */
const BUILDS: Record<string, (out: string) => Promise<unknown>> = {
  async api(out) {
    await bundle(
      { api: 'apps/api/src/main.ts', migrate: 'apps/api/src/migrate.ts', upkeep: 'apps/api/src/upkeep.ts' },
      out,
    );
    await rm(join(out, 'examples'), { recursive: true, force: true });
    await cp(join(ROOT, 'examples'), join(out, 'examples'), { recursive: true });
  },
  async worker(out) {
    await bundle({ worker: 'apps/worker/src/main.ts' }, out);
    await bundle({ code: 'libs/activities/src/code/main.ts' }, out, [onlyWhatIsUsed]);
    const converters = {
      page: 'libs/activities/src/converters/page.ts',
      document: 'libs/activities/src/converters/document.ts',
      message: 'libs/activities/src/converters/message.ts',
      chart: 'libs/activities/src/converters/chart.ts',
    };
    await bundle(converters, out, [onlyWhatIsUsed], 'module');
    const { bundleWorkflows } = await import('./workflows.js');
    await bundleWorkflows('apps/worker/src/workflows/index.ts', join(out, 'workflows.js'));
  },
  async cli(out) {
    await documents('cli');
    const entries = { forge: 'apps/cli/src/main.ts', reader: 'apps/cli/src/definitions/reader.ts' };
    await bundle(entries, out, [onlyWhatIsUsed]);
    await chmod(join(out, 'forge.js'), 0o755);
  },
  async sdk(out) {
    await documents('sdk');
    const { buildLibrary } = await import('./library.js');
    await buildLibrary('libs/sdk/src/public.ts', join(out, 'client'));
  },
  documents: () => documents('cli', 'console', 'sdk'),
  async console(out) {
    await documents('console');
    // Under any other value, such as jest's, Vite would ship React's development build.
    process.env.NODE_ENV = 'production';
    const { build } = await import('vite');
    await build({
      root: join(ROOT, 'apps/console'),
      configFile: join(ROOT, 'apps/console/vite.config.mts'),
      logLevel: 'warn',
      build: { outDir: join(out, 'console'), emptyOutDir: true },
    });
    await bundleForPages('apps/console/src/embed/loader.ts', join(out, 'console/embed-loader.js'));
  },
};

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { out: { type: 'string', default: join(ROOT, 'dist') } },
  });
  for (const name of positionals) {
    const build = BUILDS[name];
    if (!build) throw new Error(`Cannot build ${name}: choose from ${Object.keys(BUILDS).join(', ')}.`);
    await build(resolve(values.out));
  }
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
