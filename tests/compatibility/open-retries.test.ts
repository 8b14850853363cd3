import { Client } from 'pg';
import { Bulk1798200000052 } from '../../migrations/1798200000052-bulk';
import { createDatabase } from '../support/database';

it('has a retry that is under way take up the visit which had not succeeded', async () => {
  const database = await createDatabase();
  const client = new Client({ connectionString: database.url });
  await client.connect();
  try {
    await client.query(`
      CREATE TABLE workspaces (id uuid PRIMARY KEY);
      CREATE TABLE users (id uuid PRIMARY KEY);
      CREATE TABLE run_visits (run_id text, number integer, item integer, step_id text, status text);
      INSERT INTO run_visits VALUES
        ('first', 1, -1, 'list', 'succeeded'), ('first', 1, 0, 'list', 'failed'), ('first', 2, -1, 'pay', 'failed');
      CREATE TABLE runs (id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        name text, retry_of text, position json, resumes_from text, ended_at timestamptz);
      INSERT INTO runs (name, retry_of, position, resumes_from, ended_at) VALUES
        ('open', 'first', '{"visit": 2}', NULL, NULL),
        ('from a step that succeeded', 'first', '{"visit": 1}', NULL, NULL),
        ('within a block', 'first', '{"visit": 2}', 'inner', NULL),
        ('ended', 'first', '{"visit": 2}', NULL, now()),
        ('no retry', NULL, '{"visit": 2}', NULL, NULL)`);
    await new Bulk1798200000052().up(client as any);
    const sql = 'SELECT name, resumes_from FROM runs WHERE resumes_from IS NOT NULL ORDER BY name';
    expect((await client.query(sql)).rows).toEqual([
      { name: 'open', resumes_from: 'pay' },
      { name: 'within a block', resumes_from: 'inner' },
    ]);
  } finally {
    await client.end();
    await database.drop();
  }
});
