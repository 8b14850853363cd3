import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Budgets1798200000058 implements MigrationInterface {
  readonly name = 'Budgets1798200000058';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE workspace_budgets (
        id uuid PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
        workspace_id uuid NOT NULL,
        name text NOT NULL,
        cap_usd numeric(22, 10) NOT NULL,
        per text NOT NULL,
        of_ids uuid[],
        -- The end of the last period in which it warned.
        warned_until timestamptz
      );
      CREATE INDEX budgets_of_workspace ON workspace_budgets (workspace_id);

      CREATE TABLE budget_reservations (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        visit integer NOT NULL,
        item integer NOT NULL,
        number integer NOT NULL,
        workspace_id uuid NOT NULL,
        at timestamptz NOT NULL,
        within_ids uuid[] NOT NULL,
        worst_usd numeric(22, 10) NOT NULL,
        PRIMARY KEY (run_id, visit, item, number)
      );

      ALTER TABLE runs ADD caller_ids uuid[];
      ALTER TABLE ledger_entries ADD within_ids uuid[];
      DROP INDEX ledger_uncounted;
      CREATE INDEX ledger_uncounted ON ledger_entries (workspace_id) WHERE state <> 'counted';

      CREATE TABLE ledger_days (
        workspace_id uuid NOT NULL,
        day date NOT NULL,
        within_ids uuid[] NOT NULL,
        cost_usd numeric(22, 10) NOT NULL,
        PRIMARY KEY (workspace_id, day, within_ids)
      );
      INSERT INTO ledger_days
      SELECT workspace_id, (at AT TIME ZONE 'UTC')::date, array_remove(ARRAY[definition_id], NULL), sum(cost_usd)
      FROM ledger_entries
      WHERE state = 'counted' AND cost_usd > 0 AND model <> 'reported' AND at >= date_trunc('month', now(), 'UTC')
      GROUP BY 1, 2, 3;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE ledger_days, budget_reservations, workspace_budgets;
      DROP INDEX ledger_uncounted;
      CREATE INDEX ledger_uncounted ON ledger_entries (id) WHERE state <> 'counted';
      ALTER TABLE ledger_entries DROP within_ids;
      ALTER TABLE runs DROP caller_ids;
    `);
  }
}
