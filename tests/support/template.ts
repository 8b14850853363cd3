import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '@forge/host';
import { build, distPath, runFolder } from './build';
import { createDatabase, query } from './database';
import { mustRun } from './run-command';

function record(): string {
  return join(runFolder(), 'template');
}

/** The name of a database that has been migrated, once in a test run, for each stack to copy. */
export function migratedTemplate(): Promise<string> {
  return withLock(`${record()}.lock`, async () => {
    if (!existsSync(record())) {
      const [{ name, url }] = await Promise.all([createDatabase(), build('api')]);
      const env = {
        PATH: process.env.PATH,
        DATABASE_URL: url,
        FORGE_HOME: join(runFolder(), 'migrations'),
        FORGE_SECRET_KEY: 'a key that encrypts nothing',
      };
      await mustRun(process.execPath, [distPath('migrate.js')], { env, cwd: runFolder() });
      writeFileSync(record(), name);
    }
    return readFileSync(record(), 'utf8');
  });
}

export async function dropTemplate(serverUrl: string): Promise<void> {
  if (existsSync(record())) await query(serverUrl, `DROP DATABASE ${readFileSync(record(), 'utf8')}`);
}
