import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Code1798200000029 implements MigrationInterface {
  readonly name = 'Code1798200000029';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE run_visits ADD log json');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE run_visits DROP log');
  }
}
