import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Documents1798200000020 implements MigrationInterface {
  readonly name = 'Documents1798200000020';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE documents ADD unread json NOT NULL DEFAULT '[]', ADD outdated boolean NOT NULL DEFAULT false;
      UPDATE documents SET outdated = true;
      CREATE INDEX documents_outdated ON documents (id) WHERE outdated;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE documents DROP unread, DROP outdated');
  }
}
