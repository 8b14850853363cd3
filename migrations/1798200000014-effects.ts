import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Effects1798200000014 implements MigrationInterface {
  readonly name = 'Effects1798200000014';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE run_calls ADD in_doubt boolean NOT NULL DEFAULT false;
      UPDATE run_calls SET in_doubt = true
        WHERE kind = 'tool' AND status = 'failed' AND (sends > 1 OR error::text ~ 'It answered 5[0-9][0-9]');

      CREATE TABLE first_results (
        id bytea PRIMARY KEY,
        sealed bytea NOT NULL,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp()
      );
      CREATE INDEX first_results_by_age ON first_results (created_at);
    `);
    await showMessagesOnCards(runner);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE first_results;
      ALTER TABLE run_calls DROP in_doubt;
    `);
  }
}

/** An open question about a notify step's call did not show the message. */
async function showMessagesOnCards(runner: QueryRunner): Promise<void> {
  const open = (await runner.query(`
    SELECT a.id, a.card, c.request FROM approvals a
    JOIN run_calls c ON (c.run_id, c.visit, c.item, c.number) = (a.run_id, a.visit, a.item, a.call)
    WHERE a.status = 'pending' AND starts_with(c.name::text, '"Post to ')
  `)) as { id: string; card: object; request: { notify?: { channel: string } } }[];
  for (const { id, card, request } of open) {
    const { notify } = request;
    if (!notify) continue;
    await runner.query('UPDATE approvals SET args = NULL, card = $2, summary = $3 WHERE id = $1', [
      id,
      JSON.stringify({ ...card, previews: [{ notify }] }),
      JSON.stringify(`Post to ${notify.channel}`),
    ]);
  }
}
