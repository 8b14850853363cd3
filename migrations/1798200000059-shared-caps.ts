import type { MigrationInterface, QueryRunner } from 'typeorm';

/** A budget is now a kind of definition, so what evaluations and embeds draw on has a name of its own. */
export class SharedCaps1798200000059 implements MigrationInterface {
  readonly name = 'SharedCaps1798200000059';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE budgets RENAME TO shared_caps;
      ALTER TABLE runs RENAME budget_id TO shared_cap_id;
      ALTER TABLE embed_days RENAME budget_id TO shared_cap_id;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE embed_days RENAME shared_cap_id TO budget_id;
      ALTER TABLE runs RENAME shared_cap_id TO budget_id;
      ALTER TABLE shared_caps RENAME TO budgets;
    `);
  }
}
