// Runs a workflow of model calls for each request, with each step's result in Postgres before the next.
import { createServer } from 'node:http';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { ask } from '../ask.mjs';

const [port, steps] = process.argv.slice(2).map(Number);

const run = DBOS.registerWorkflow(
  async (input) => {
    let previous = input;
    for (let step = 1; step <= steps; step++)
      previous = await DBOS.runStep(() => ask('dbos', `Step ${step}: ${previous}`), { name: `step-${step}` });
    return previous;
  },
  { name: 'run' },
);

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.DATABASE_URL,
  runAdminServer: false,
  logLevel: 'warn',
});
await DBOS.launch();

createServer(async (_request, response) => response.end(await run('begin'))).listen(port, '127.0.0.1', () =>
  console.log('listening'),
);
