import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPostgres } from '@forge/host';
import { buildSchema } from 'graphql';
import { documentOf, rootFields } from '../access/operations/documents';
import { ROOT } from '../support/build';
import { portableHistory } from '../support/history';
import { mustRun } from '../support/run-command';
import type { Stack } from '../support/stack';
import { World } from '../support/world';
import { ask, type Release, SECRET_KEY, writeRelease } from './release';
import { fillWorkspace } from './workspace';

const VISITS = `{ runs(nested: true) { nodes { id visits(first: 10) { nodes {
  stepId status input output calls(first: 5) { nodes { kind name status args text costUsd } } } } } } }`;

async function dump({ env }: Stack): Promise<string> {
  const programs = await findPostgres(
    {},
    { env: process.env, report: () => {}, signal: new AbortController().signal },
  );
  const flags = [
    '--inserts',
    '--no-owner',
    '--no-privileges',
    '--no-comments',
    // These describe the processes and the Temporal server of this run, which the tests do not have.
    '--exclude-table-data=workers',
    '--exclude-table-data=temporal_namespaces',
  ];
  const { stdout } = await mustRun(join(programs, 'pg_dump'), [...flags, env.DATABASE_URL!]);
  // The first is for psql alone, and older servers do not know the second.
  return stdout.replace(/^(\\(un)?restrict|SET transaction_timeout) .*$/gm, '');
}

async function capture(world: World): Promise<Release> {
  const { stack } = world;
  const { s, reads, facts } = await fillWorkspace(world);
  await stack.workers[0]!.kill('SIGKILL');
  await stack.sql('DELETE FROM workers');

  const histories = [];
  for (const { id } of await stack.sql('SELECT id FROM runs WHERE ended_at IS NULL'))
    histories.push({
      workflowId: id,
      history: portableHistory(await stack.temporal.workflow.getHandle(id).fetchHistory()),
    });

  const schema = readFileSync(join(ROOT, 'schema.graphql'), 'utf8');
  const fields = rootFields(buildSchema(schema));
  const readings = reads.map(([name, variables]) => ({ query: documentOf(fields.get(name)!), variables }));
  const as = { cookie: world.operatorCookie, headers: { 'x-forge-workspace': s.workspaceId } };
  const replies = [];
  for (const reading of [...readings, { query: VISITS, variables: {} }])
    replies.push({ ...reading, reply: await ask(stack, reading, as) });

  return {
    'schema.graphql': schema,
    'database.sql': await dump(stack),
    'export.yaml': (await stack.cli(['export', 'agent/main'], { env: { FORGE_API_KEY: s.key } })).stdout,
    'histories.json': histories,
    'replies.json': replies,
    'facts.json': facts,
  };
}

/** Saves today's code as the release that the argument names. */
async function main(): Promise<void> {
  const name = process.argv[2];
  if (!name) throw new Error('Name the release: npm run release:save -- 2');
  const world = new World();
  try {
    await world.open({ console: true, env: { FORGE_SECRET_KEY: SECRET_KEY } });
    writeRelease(name, await capture(world));
  } finally {
    await world.close();
  }
}

void main();
