import { loadSettings } from '@forge/host';
import type { Command } from 'commander';
import { become } from '../launcher/bundles';
import { printResult } from '../output';

export function workerCommand(program: Command): void {
  program
    .command('worker')
    .description('run only a worker')
    .action((_options: unknown, command: Command) => {
      const { address, namespace, taskQueue } = loadSettings().temporal;
      printResult(
        command,
        { address, namespace, taskQueue, pid: process.pid },
        `Starting a worker on the task queue ${taskQueue} at ${address}`,
      );
      become('worker.js');
    });
}
