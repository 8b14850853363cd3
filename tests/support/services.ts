import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  askOnTerminal,
  type Environment,
  loadConfig,
  loadSettings,
  startServices,
  Supervisor,
} from '@forge/host';
import { build, makeRunFolder, runFolder } from './build';
import { dropTemplate } from './template';

/** The settings that lead to this test run's Postgres and Temporal: those of the environment, else embedded ones. */
export function serviceSettings(): Environment {
  const named = Object.entries(process.env).filter(([name]) => /^(DATABASE_URL$|TEMPORAL_)/.test(name));
  return {
    ...Object.fromEntries(named),
    FORGE_HOME: join(runFolder(), 'services'),
    FORGE_SECRET_KEY: 'a key that encrypts nothing',
  };
}

export function serviceAddresses(): { databaseUrl: string; temporalAddress: string } {
  const { databaseUrl, temporal } = loadSettings(serviceSettings());
  return { databaseUrl, temporalAddress: temporal.address };
}

/** Builds the API and starts one Postgres and one Temporal for every stack to share. Returns the way to stop them. */
export async function startTestServices({ throwaway = false } = {}): Promise<() => Promise<void>> {
  const folder = makeRunFolder();
  const config = loadConfig(serviceSettings());
  const supervisor = await Supervisor.open(config.home, (message) => console.error(message));
  const stop = async () => {
    // It would outlive the run on a Postgres that is not ours.
    if (process.env.DATABASE_URL) await dropTemplate(process.env.DATABASE_URL);
    await supervisor.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    await Promise.all([
      startServices(supervisor, config, { env: process.env, confirm: askOnTerminal, throwaway }),
      // The stack that needs it tries again, and reports the failure.
      build('api').catch(() => {}),
    ]);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
