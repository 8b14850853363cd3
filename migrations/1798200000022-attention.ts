import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What keeps notifications, golden items and results true after the thing that they tell of has changed. */
export class Attention1798200000022 implements MigrationInterface {
  readonly name = 'Attention1798200000022';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE conversations ADD left_at timestamptz;

      ALTER TABLE notices ADD issue_id uuid, ADD recipient_id uuid, ADD closed_at timestamptz;
      CREATE INDEX notices_of_approval ON notices (approval_id) WHERE approval_id IS NOT NULL;

      CREATE INDEX approvals_decided ON approvals (workspace_id, decided_at DESC) WHERE decided_at IS NOT NULL;
      CREATE INDEX run_calls_unreported ON run_calls (run_id)
        WHERE kind = 'model' AND input_tokens IS NULL AND cost_usd > 0;

      ALTER TABLE evaluation_cases ADD capped boolean NOT NULL DEFAULT false;
      UPDATE evaluation_cases c SET capped = true FROM budgets b
      WHERE b.id = c.evaluation_run_id AND b.cap_usd IS NOT NULL AND c.status = 'failed'
        AND c.error::text ~ 'could pass the (evaluation.s )?spend cap';

      UPDATE golden_items i SET passage = '', status = CASE
          WHEN status IN ('pending', 'accepted') THEN 'outdated' WHEN status = 'rejected' THEN status ELSE 'dropped' END
      WHERE NOT EXISTS (
        SELECT FROM documents d JOIN passages p ON p.document_id = d.id
        WHERE (d.collection_id, d.name, p.text) = (i.collection_id, i.document, i.passage));
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      UPDATE golden_items SET status = 'rejected' WHERE status = 'outdated';
      ALTER TABLE evaluation_cases DROP capped;
      DROP INDEX run_calls_unreported, approvals_decided, notices_of_approval;
      ALTER TABLE notices DROP issue_id, DROP recipient_id, DROP closed_at;
      ALTER TABLE conversations DROP left_at;
    `);
  }
}
