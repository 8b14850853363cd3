import 'reflect-metadata';
import { ForgeError } from '@forge/domain';
import {
  createLogger,
  HostError,
  loadConfig,
  loadSettings,
  resolveDatabaseUrl,
  runProgram,
} from '@forge/host';
import { closePlatform, diagnose, openDatabase, openPlatform, resetPassword } from '@forge/services';

// For the commands that must work while nobody can sign in: it reaches the database itself, and prints JSON.

const log = createLogger({ logLevel: 'silent' }, 'upkeep');

const TASKS: Record<string, (argument?: string) => Promise<unknown>> = {
  async diagnose() {
    const platform = await openPlatform(loadSettings(), log);
    return diagnose(platform).finally(() => closePlatform(platform));
  },
  async resetPassword(email) {
    const config = loadConfig();
    const db = await openDatabase(resolveDatabaseUrl(config), log);
    return resetPassword(db, config, email).finally(() => db.destroy());
  },
};

runProgram(async () => {
  const [task = '', argument] = process.argv.slice(2);
  try {
    process.stdout.write(JSON.stringify(await TASKS[task]?.(argument)));
  } catch (error) {
    throw error instanceof ForgeError ? new HostError(error.message) : error;
  }
});
