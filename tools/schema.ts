import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, ROOT } from './build/bundle';

const COMMITTED = join(ROOT, 'schema.graphql');

async function printSchema(): Promise<string> {
  // Under node_modules, so that the bundle finds its packages.
  const cache = join(ROOT, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, 'schema-'));
  try {
    const program = join(folder, 'print-schema.js');
    await bundle({ 'print-schema': 'apps/api/src/print-schema.ts' }, folder);
    return `${execFileSync(process.execPath, [program], { encoding: 'utf8' }).trimEnd()}\n`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Rewrites schema.graphql from the resolvers or, with `--check`, fails if that would change it. */
async function main(): Promise<void> {
  const schema = await printSchema();
  if (!process.argv.includes('--check')) return writeFileSync(COMMITTED, schema);
  if (readFileSync(COMMITTED, 'utf8') !== schema) {
    throw new Error('schema.graphql is out of date. Run `npm run schema` and commit it.');
  }
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
