import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { HostError, loadConfig, resolveDatabaseUrl } from '@forge/host';
import type { Command } from 'commander';
import { bundleCommand } from '../launcher/bundles';
import { printResult } from '../output';

export function migrateCommand(program: Command): void {
  program
    .command('migrate')
    .description('bring the database schema up to date')
    .action(async (_options: unknown, command: Command) => {
      resolveDatabaseUrl(loadConfig());
      const { file, args } = bundleCommand('migrate.js');
      const migration = spawn(file, args, { stdio: ['ignore', process.stderr, process.stderr] });
      await once(migration, 'exit');
      if (migration.exitCode !== 0) throw new HostError('The migration failed.');
      printResult(command, { migrated: true }, 'The database is up to date.');
    });
}
