import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Every version that is stored by now counts as published. */
export class Drafts1798200000054 implements MigrationInterface {
  readonly name = 'Drafts1798200000054';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE definitions ADD draft_version integer;
      ALTER TABLE definition_versions ADD draft boolean NOT NULL DEFAULT false, ADD base_version integer, ADD restores integer;
      ALTER TABLE runs ADD of_draft boolean NOT NULL DEFAULT false;
      ALTER TABLE evaluation_runs ADD of_draft boolean NOT NULL DEFAULT false;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE evaluation_runs DROP of_draft;
      ALTER TABLE runs DROP of_draft;
      ALTER TABLE definition_versions DROP draft, DROP base_version, DROP restores;
      ALTER TABLE definitions DROP draft_version;
    `);
  }
}
