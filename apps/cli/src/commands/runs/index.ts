import type { Command } from 'commander';
import { bulkCommand } from './bulk';
import { cancelCommand } from './cancel';
import { exportCommand } from './export';
import { failuresCommand } from './failures';
import { filesCommand } from './files';
import { getCommand } from './get';
import { listCommand } from './list';
import { retryCommand } from './retry';
import { signalCommand } from './signal';
import { watchCommand } from './watch';

export function runsCommand(program: Command): void {
  const runs = program
    .command('runs')
    .summary('follow and steer runs, and get their files')
    .description(
      'List, follow, stop and retry runs, send them events and get their files. `forge run` starts one.',
    );
  listCommand(runs);
  failuresCommand(runs);
  exportCommand(runs);
  getCommand(runs);
  watchCommand(runs);
  cancelCommand(runs);
  retryCommand(runs);
  bulkCommand(runs);
  signalCommand(runs);
  filesCommand(runs);
}
