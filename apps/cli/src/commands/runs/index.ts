import type { Command } from 'commander';
import { cancelCommand } from './cancel';
import { getCommand } from './get';
import { listCommand } from './list';
import { retryCommand } from './retry';
import { watchCommand } from './watch';

export function runsCommand(program: Command): void {
  const runs = program
    .command('runs')
    .summary('list, watch, cancel and retry runs')
    .description('List, follow, stop and retry runs. `forge run` starts one.');
  listCommand(runs);
  getCommand(runs);
  watchCommand(runs);
  cancelCommand(runs);
  retryCommand(runs);
}
