import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Copilot1798200000011 implements MigrationInterface {
  readonly name = 'Copilot1798200000011';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE conversations
        ADD thread_id uuid REFERENCES conversations ON DELETE SET NULL,
        ADD settings json,
        ADD read_versions jsonb NOT NULL DEFAULT '{}';
      CREATE UNIQUE INDEX conversations_of_thread ON conversations (thread_id, definition_id) WHERE thread_id IS NOT NULL;

      ALTER TABLE runs ADD notices json;
      ALTER TABLE approvals ADD outcome json, ADD awaits uuid;
      CREATE INDEX approvals_awaiting ON approvals (awaits) WHERE awaits IS NOT NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE approvals DROP outcome, DROP awaits;
      ALTER TABLE runs DROP notices;
      ALTER TABLE conversations DROP thread_id, DROP settings, DROP read_versions;
    `);
  }
}
