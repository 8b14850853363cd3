import type { Command } from 'commander';
import { type Installation, launch } from '../launcher/launch';
import { printResult } from '../output';

export function startCommand(program: Command): void {
  program
    .command('start')
    .description('start Forge on this machine: Postgres, Temporal, the API, the console and a worker')
    .option('--no-worker', 'leave the worker to `forge worker`')
    .action(({ worker }: { worker: boolean }, command: Command) =>
      launch({
        worker,
        onReady: (installation) => printResult(command, installation, welcome(installation)),
      }),
    );
}

function welcome({ url, setupLink, home, logs, worker }: Installation): string {
  return [
    '',
    `Forge is ready at ${url}`,
    '',
    ...(setupLink ? ['Set up your account with this link, which works once:', `  ${setupLink}`, ''] : []),
    ...(worker ? [] : ['No worker was started: runs wait until `forge worker` is running.', '']),
    `Data: ${home}`,
    `Logs: ${logs}`,
    'Press Ctrl-C to stop.',
  ].join('\n');
}
