import { existsSync, statfsSync } from 'node:fs';
import { type Diagnosis, diagnosis, formatSize, messageOf } from '@forge/domain';
import { type Config, isApiReady, isLocalOnly, loadConfig, localUrl, readApiUrl } from '@forge/host';
import type { Command } from 'commander';
import { EXIT } from '../failure';
import { runUpkeep } from '../launcher/bundles';
import { printResult } from '../output';
import { lines, styled } from '../terminal/text';

const LOW_DISK_BYTES = 2 ** 30;
const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red' } as const;

async function lookAround(config: Config): Promise<Diagnosis[]> {
  const { home, publicUrl } = config;
  const url = readApiUrl(home) ?? localUrl(config);
  const { bavail, bsize } = statfsSync(existsSync(home) ? home : '.');
  const free = `${formatSize(bavail * bsize)} is free.`;
  const isExposed = !publicUrl.startsWith('https:') && !isLocalOnly(config);
  return [
    diagnosis(
      'API',
      `It is ready at ${url}.`,
      !(await isApiReady(url)) &&
        `It is not ready at ${url}. Is Forge running, and has no other check failed?`,
    ),
    diagnosis('Disk', free, bavail * bsize < LOW_DISK_BYTES && `Only ${free}`, 'warning'),
    diagnosis(
      'Address',
      publicUrl,
      isExposed && `${publicUrl} is plain http, so passwords travel in the clear.`,
      'warning',
    ),
  ];
}

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check this installation, and say what to do about what is wrong; exit 1 if a check fails')
    .action(async (_options: unknown, command: Command) => {
      const around = await lookAround(loadConfig());
      const within = await runUpkeep<Diagnosis[]>('diagnose').catch((error: unknown) => [
        diagnosis('Postgres and Temporal', '', messageOf(error)),
      ]);
      const checks = [...within, ...around];
      const healthy = checks.every(({ status }) => status !== 'failed');
      const view = checks.map(({ check, status, message }) => [
        styled(COLOURS[status], status.padEnd(8)),
        `${check}: ${message}`,
      ]);
      printResult(command, { healthy, checks }, lines(view));
      if (!healthy) process.exitCode = EXIT.refused;
    });
}
