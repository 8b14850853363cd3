import type { MigrationInterface, QueryRunner } from 'typeorm';

/** To see at once that an item has failed, to hear of the end of a child that was let go, and to time only a step's own work. */
export class Stretches1798200000026 implements MigrationInterface {
  readonly name = 'Stretches1798200000026';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX run_visits_failed_items ON run_visits (run_id, number) WHERE item <> -1 AND status IN ('failed', 'rejected');
      ALTER TABLE runs ADD wakes_parent boolean NOT NULL DEFAULT false;

      ALTER TABLE approvals ADD taken_up_at timestamptz;
      UPDATE approvals a SET taken_up_at = decided_at FROM runs r
      WHERE r.id = a.root_id AND r.ended_at IS NULL AND a.decided_at IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE approvals DROP taken_up_at;
      ALTER TABLE runs DROP wakes_parent;
      DROP INDEX run_visits_failed_items;
    `);
  }
}
