import { embeddedDatabaseUrl, embeddedTemporalAddress } from '../embedded/endpoints';
import { readSecretKey } from '../home/home';
import { HostError } from '../host-error';
import { type Config, loadConfig } from './config';
import type { Environment } from './environment';

/** Everything that the API and the worker need. */
export interface Settings extends Config {
  databaseUrl: string;
  secretKey: string;
  temporal: Config['temporal'] & { address: string };
}

/** Reads the given variables, or else the environment and `.env`. The home's running services fill the gaps. */
export function loadSettings(env?: Environment): Settings {
  const config = loadConfig(env);
  return {
    ...config,
    databaseUrl: resolveDatabaseUrl(config),
    secretKey: resolveSecretKey(config),
    temporal: { ...config.temporal, address: resolveTemporalAddress(config) },
  };
}

export function resolveDatabaseUrl({ databaseUrl, home }: Config): string {
  return databaseUrl ?? embeddedDatabaseUrl(home) ?? notRunning('Postgres', 'DATABASE_URL', home);
}

function resolveTemporalAddress({ temporal, home }: Config): string {
  return (
    temporal.address ?? embeddedTemporalAddress(home) ?? notRunning('Temporal', 'TEMPORAL_ADDRESS', home)
  );
}

/** The home's key belongs to the home's database: with another one, replicas would each encrypt differently. */
export function resolveSecretKey({ secretKey, databaseUrl, home }: Config): string {
  const key = secretKey ?? (databaseUrl ? undefined : readSecretKey(home));
  if (key) return key;
  throw new HostError(
    databaseUrl
      ? 'FORGE_SECRET_KEY must be set when DATABASE_URL is. Make one with `openssl rand -hex 32`, keep it safe, ' +
          'and give the same one to every API and worker.'
      : `FORGE_SECRET_KEY is not set, and ${home} holds no key. Set it as it is set for \`forge start\`.`,
  );
}

function notRunning(service: string, setting: string, home: string): never {
  throw new HostError(
    `${setting} is not set, and no embedded ${service} is running in ${home}. ` +
      `Run \`forge start\` with the same FORGE_HOME, or set ${setting}.`,
  );
}
