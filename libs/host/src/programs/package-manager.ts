import { spawnSync } from 'node:child_process';
import type { Environment } from '../settings/environment';
import { findOnPath } from './search';

/** Commands that install the Postgres server: the given major, or else the system's own choice. */
const INSTALLS: Record<string, (major?: number) => string[]> = {
  brew: (major = 18) => [`install postgresql@${major}`],
  'apt-get': (major) => ['update', `install -y postgresql${major ? `-${major}` : ''}`],
  dnf: (major) => [`install -y postgresql${major ?? ''}-server postgresql${major ?? ''}-contrib`],
  zypper: (major) => [`install -y postgresql${major ?? ''}-server postgresql${major ?? ''}-contrib`],
  pacman: () => ['-S --needed --noconfirm postgresql'],
};

/** The shell line that installs Postgres here, if this system's package manager is a known one. */
export function postgresInstallCommand(env: Environment, major?: number): string | undefined {
  const [manager, steps] = Object.entries(INSTALLS).find(([name]) => findOnPath(name, env)) ?? [];
  const sudo = manager === 'brew' || process.getuid?.() === 0 ? '' : 'sudo ';
  return steps?.(major)
    .map((step) => `${sudo}${manager} ${step}`)
    .join(' && ');
}

/** On the person's terminal, since it may ask for their password. */
export function runInstallCommand(command: string, env: Environment): void {
  spawnSync(command, { shell: true, env, stdio: ['inherit', process.stderr, process.stderr] });
}
