import {
  assertCanListen,
  hasApiStarted,
  loadSettings,
  localUrl,
  poll,
  readSetupLink,
  runningProcess,
  writeApiUrl,
} from '@forge/host';
import type { Command } from 'commander';
import { become } from '../launcher/bundles';
import { printResult } from '../output';

export function apiCommand(program: Command): void {
  program
    .command('api')
    .description('run only the API and the console')
    .action(async (_options: unknown, command: Command) => {
      const settings = loadSettings();
      await assertCanListen(settings);
      // Beside `forge start`, this is one more replica, and the command line keeps to the first.
      if (!runningProcess(settings.home, 'api')) writeApiUrl(settings.home, localUrl(settings));
      become('api.js');
      await poll(() => hasApiStarted(localUrl(settings)), Infinity);
      const ready = { url: settings.publicUrl, setupLink: readSetupLink(settings.home) ?? null };
      const setup = ready.setupLink
        ? `\nSet up your account with this link, which works once: ${ready.setupLink}`
        : '';
      printResult(command, ready, `The API is ready at ${ready.url}${setup}`);
    });
}
