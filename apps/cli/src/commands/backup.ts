import { resolve } from 'node:path';
import { formatSize } from '@forge/domain';
import { backUp, loadConfig, restore } from '@forge/host';
import type { Command } from 'commander';
import { note, printResult } from '../output';

export function backupCommand(program: Command): void {
  program
    .command('backup')
    .description('save the embedded database and its keys to one file, whether or not Forge is running')
    .argument('<file>', 'a new .tar.gz file')
    .action(async (given: string, _options: unknown, command: Command) => {
      const file = resolve(given);
      const { bytes } = await backUp(loadConfig(), file, note);
      printResult(
        command,
        { file, bytes },
        `Saved ${file} (${formatSize(bytes)}). It holds your keys, so keep it safe.`,
      );
    });
}

export function restoreCommand(program: Command): void {
  program
    .command('restore')
    .description('unpack a backup into a new FORGE_HOME')
    .argument('<file>', 'from `forge backup`')
    .action(async (file: string, _options: unknown, command: Command) => {
      const config = loadConfig();
      const { madeAt } = await restore(config, resolve(file), note);
      printResult(
        command,
        { home: config.home, madeAt },
        `Restored the backup of ${madeAt} into ${config.home}. When it starts, its schedules and mailboxes are paused, and its ` +
          'runs in flight ask before each call that is not repeatable.',
      );
    });
}
