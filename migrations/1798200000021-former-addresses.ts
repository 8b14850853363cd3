import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A webhook's earlier addresses, so that its log can show who still calls one. Also an index of each person's generations. */
export class FormerAddresses1798200000021 implements MigrationInterface {
  readonly name = 'FormerAddresses1798200000021';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE former_addresses (
        token_hash text PRIMARY KEY,
        trigger_id uuid NOT NULL REFERENCES triggers ON DELETE CASCADE
      );
      CREATE INDEX ON former_addresses (trigger_id);
      CREATE INDEX generations_of_user ON generations (user_id, workspace_id, created_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE former_addresses; DROP INDEX generations_of_user');
  }
}
