import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Operating1798200000012 implements MigrationInterface {
  readonly name = 'Operating1798200000012';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE metric_totals (series text PRIMARY KEY, value float8 NOT NULL);

      ALTER TABLE runs ADD max_concurrency integer, ADD trace_parent text, ADD restored boolean NOT NULL DEFAULT false;
      CREATE INDEX runs_taking_turns ON runs (definition_id, status, created_at, id)
        WHERE ended_at IS NULL AND max_concurrency IS NOT NULL;
      CREATE INDEX runs_ended ON runs (ended_at) WHERE ended_at IS NOT NULL AND parent_id IS NULL;
      CREATE INDEX notices_by_age ON notices (created_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP INDEX notices_by_age, runs_ended;
      ALTER TABLE runs DROP max_concurrency, DROP trace_parent, DROP restored;
      DROP TABLE metric_totals;
    `);
  }
}
