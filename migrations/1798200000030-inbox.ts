import type { MigrationInterface, QueryRunner } from 'typeorm';

/** An index for the Inbox's order. And the notifications of questions that an earlier version closed are no longer new. */
export class Inbox1798200000030 implements MigrationInterface {
  readonly name = 'Inbox1798200000030';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX approvals_by_urgency ON approvals (workspace_id, coalesce(escalates_at, deadline,
        timezone('UTC', timezone('UTC', created_at) + interval '400000 hours')), id) WHERE status = 'pending';

      WITH closed AS (
        UPDATE notices n SET closed_at = coalesce(a.decided_at, now()) FROM approvals a
        WHERE a.id = n.approval_id AND n.closed_at IS NULL AND NOT EXISTS (
          SELECT FROM approvals other WHERE (other.run_id, other.visit, other.status) = (a.run_id, a.visit, 'pending'))
        RETURNING n.id, n.closed_at)
      UPDATE notifications f SET read_at = closed.closed_at FROM closed WHERE f.notice_id = closed.id AND f.read_at IS NULL;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP INDEX approvals_by_urgency');
  }
}
