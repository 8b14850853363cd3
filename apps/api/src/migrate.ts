import 'reflect-metadata';
import { createLogger, loadConfig, resolveDatabaseUrl, runProgram } from '@forge/host';
import { migrate, openDatabase } from '@forge/services';

runProgram(async () => {
  const config = loadConfig();
  const log = createLogger(config, 'migrate');
  const db = await openDatabase(resolveDatabaseUrl(config), log);
  const applied = await migrate(db).finally(() => db.destroy());
  log.info({ applied }, applied.length > 0 ? `Applied ${applied.join(', ')}` : 'The database is up to date');
});
