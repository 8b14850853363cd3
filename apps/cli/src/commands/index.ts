import type { Command } from 'commander';
import { apiCommand } from './api';
import { migrateCommand } from './migrate';
import { startCommand } from './start';
import { workerCommand } from './worker';

/** In the order that `forge --help` lists them. */
export const COMMANDS: ((program: Command) => void)[] = [
  startCommand,
  apiCommand,
  workerCommand,
  migrateCommand,
];
