import { Client } from 'pg';
import { createDatabase, type TestDatabase } from '../../support/database';
import { type Cut, type SqlRelay, startSqlRelay } from '../../support/sql-relay';
import type { Effect } from '../evidence';

export const CUTS: Cut[] = ['after', 'before', 'unnoticed'];

/** No ref is unique here, so a write that is repeated leaves a second row. Each commit waits for the drill's lock. */
const SCHEMA = `
  CREATE TABLE entries (id serial, ref text, amount int, run text, note text,
    at float8 DEFAULT floor(extract(epoch FROM clock_timestamp()) * 1000));
  CREATE INDEX ON entries (ref);
  CREATE FUNCTION await_release() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
  CREATE CONSTRAINT TRIGGER held AFTER INSERT ON entries DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION await_release()`;
const ROWS = `SELECT 'sql' AS via, id::text, ref, amount, run, note, at FROM entries`;

/** The outside database, on a Postgres that no fault strikes. Its rows are its log. */
export class Books {
  private readonly planned: Cut[] = [];

  private constructor(
    private readonly database: TestDatabase,
    private readonly connection: Client,
    readonly relay: SqlRelay,
  ) {}

  static async open(): Promise<Books> {
    const database = await createDatabase();
    const connection = new Client({ connectionString: database.url });
    await connection.connect();
    await connection.query(SCHEMA);
    return new Books(database, connection, await startSqlRelay(database.url));
  }

  /** It befalls the next commit, whichever run's that is. */
  cut(cut: Cut): void {
    this.planned.push(cut);
    this.relay.cuts.push(cut);
  }

  get cutsMet(): string[] {
    return this.planned.slice(0, this.planned.length - this.relay.cuts.length).map((cut) => `commit ${cut}`);
  }

  async holdCommits(): Promise<void> {
    await this.connection.query('SELECT pg_advisory_lock(1)');
  }

  async releaseCommits(): Promise<void> {
    await this.connection.query('SELECT pg_advisory_unlock(1)');
  }

  async find(ref: string): Promise<Effect | undefined> {
    return (await this.database.sql<Effect>(`${ROWS} WHERE ref = $1`, [ref]))[0];
  }

  rows(): Promise<Effect[]> {
    return this.database.sql<Effect>(ROWS);
  }

  async close(): Promise<void> {
    this.relay.close();
    await this.connection.end();
    await this.database.drop();
  }
}
