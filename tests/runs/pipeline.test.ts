import { createLogger } from '@forge/host';
import { openDatabase } from '@forge/services';
import { inPipeline } from '@forge/services/journal';
import type { DataSource } from 'typeorm';
import { createDatabase, type TestDatabase } from '../support/database';

let database: TestDatabase;
let db: DataSource;
const INSERT = 'INSERT INTO notes VALUES ($1)';
const notes = async () => (await database.sql('SELECT n FROM notes ORDER BY n')).map(({ n }) => n);

beforeAll(async () => {
  database = await createDatabase();
  db = await openDatabase(database.url, createLogger({ logLevel: 'silent' }, 'tests'));
  await database.sql('CREATE TABLE notes (n int PRIMARY KEY)');
});
afterAll(() => db.destroy().then(() => database.drop()));

test.each([
  ['is the last', async () => undefined],
  ['is followed by a read', (pipeline: any) => pipeline.query('SELECT 1')],
  ["is followed by TypeORM's own", (pipeline: any) => pipeline.manager.query('SELECT 1')],
])('a write that fails and %s undoes the transaction, with its own error', async (_, then) => {
  const failing = inPipeline(db, async (pipeline) => {
    for (const n of [1, 1, 2]) pipeline.send(INSERT, [n]);
    await then(pipeline);
  });
  await expect(failing).rejects.toMatchObject({ code: '23505' });
  expect(await notes()).toEqual([]);
});

test('a throw undoes what was sent, and the connection then serves the same statements', async () => {
  const write = (n: number, fail: boolean) =>
    inPipeline(db, async (pipeline) => {
      pipeline.send(INSERT, [n]);
      if (fail) throw new Error('no');
      return pipeline.query('SELECT 1');
    });
  await expect(write(1, true)).rejects.toThrow('no');
  await write(2, false);
  expect(await notes()).toEqual([2]);
});
