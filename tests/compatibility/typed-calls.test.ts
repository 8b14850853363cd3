import { Client } from 'pg';
import { TypedCalls1798200000019 } from '../../migrations/1798200000019-typed-calls';
import { createDatabase } from '../support/database';

const args = { attached: true, http: 1, text: 'a\0b \ud800 \\u0000 \\' };
const http = { method: 'POST', url: 'https://shop.example' };
const CALLS = [
  ['model', 'model', {}],
  ['model', 'model', { system: args.text }],
  ['run', 'run', { args, input: '' }],
  ['runtimeTool', 'runtimeTool', {}],
  ['tool', 'tool', { args, toAsk: [] }],
  ['attachedTool', 'tool', { args, attached: true }],
  ['proposal', 'tool', { proposal: true, args }],
  ['http', 'tool', { http }],
  ['delivery', 'tool', { http }],
] as const;

it('gives every stored request its type, and changes nothing else in it', async () => {
  const database = await createDatabase();
  const client = new Client({ connectionString: database.url });
  await client.connect();
  try {
    await client.query(`CREATE TABLE runs (id text, dispatch_path text); INSERT INTO runs VALUES ('delivery', 'webhook');
      CREATE TABLE run_calls (number serial, run_id text, kind text, request json)`);
    for (const [type, kind, request] of CALLS)
      await client.query('INSERT INTO run_calls (run_id, kind, request) VALUES ($1, $2, $3)', [
        type,
        kind,
        JSON.stringify(request),
      ]);
    const stored = async () =>
      (await client.query('SELECT request FROM run_calls ORDER BY number')).rows.map((row) => row.request);
    const migration = new TypedCalls1798200000019();
    await migration.up(client as any);
    expect(await stored()).toEqual(CALLS.map(([type, , request]) => ({ type, ...request })));
    await migration.down(client as any);
    expect(await stored()).toEqual(CALLS.map(([, , request]) => request));
  } finally {
    await client.end();
    await database.drop();
  }
});
