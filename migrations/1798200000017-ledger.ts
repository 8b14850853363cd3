import type { MigrationInterface, QueryRunner } from 'typeorm';

const COLUMNS = 'workspace_id, at, purpose, definition_id, run_id, private_to, model, cost_usd';

/** Read from the text, since Postgres cannot look inside `json` that holds a NUL. */
const idOf = (model: string): string => `coalesce(substring(${model}::text FROM '"id":"([^"]*)"'), 'other')`;

export class Ledger1798200000017 implements MigrationInterface {
  readonly name = 'Ledger1798200000017';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- No foreign keys: an entry outlives all that it names.
      CREATE TABLE ledger_entries (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        workspace_id uuid NOT NULL,
        at timestamptz NOT NULL DEFAULT clock_timestamp(),
        purpose text NOT NULL,
        definition_id uuid,
        run_id uuid,
        private_to uuid,
        model text NOT NULL,
        cost_usd numeric(22, 10),
        input_tokens bigint NOT NULL DEFAULT 0,
        output_tokens bigint NOT NULL DEFAULT 0,
        state text NOT NULL DEFAULT 'settled'
      );

      -- The totals of the metrics have these already.
      INSERT INTO ledger_entries (${COLUMNS}, input_tokens, output_tokens, state)
      SELECT r.workspace_id, c.ended_at, 'run', r.root_definition_id, r.root_id, r.private_to, btrim(c.name::text, '"'),
        c.cost_usd, coalesce(c.input_tokens, 0), coalesce(c.output_tokens, 0), 'counted'
      FROM run_calls c JOIN runs r ON r.id = c.run_id WHERE c.kind = 'model' AND c.ended_at IS NOT NULL;

      -- What runs cost besides: questions that were embedded, runtimes' turns, and what outside agents reported.
      INSERT INTO ledger_entries (${COLUMNS})
      SELECT r.workspace_id, r.created_at, 'run', r.definition_id, r.id, r.private_to, 'other', rest.usd
      FROM runs r
      LEFT JOIN (SELECT run_id, sum(cost_usd) AS usd, bool_or(cost_usd IS NULL) AS unknown FROM ledger_entries GROUP BY 1) calls
        ON calls.run_id = r.id,
      LATERAL (SELECT r.cost_usd - coalesce(calls.usd, 0) WHERE r.cost_usd > coalesce(calls.usd, 0)
        UNION ALL SELECT NULL WHERE r.cost_unknown AND calls.unknown IS NOT TRUE) rest(usd)
      WHERE r.parent_id IS NULL;

      -- A budget has what its judge or its golden set cost, beyond what its runs did.
      INSERT INTO ledger_entries (${COLUMNS})
      SELECT b.workspace_id, job.at, job.purpose, job.definition_id, NULL, job.private_to, job.model, rest.usd
      FROM budgets b
      JOIN (
        SELECT id, created_at AS at, CASE WHEN judge IS NULL THEN 'run' ELSE 'judge' END AS purpose, target_id AS definition_id,
          CASE WHEN is_private THEN actor_id END AS private_to, ${idOf('judge')} AS model FROM evaluation_runs
        UNION ALL SELECT id, created_at, 'goldenSet', collection_id, NULL, ${idOf('writer')} FROM golden_generations
        UNION ALL SELECT budget_id, day + time '12:00', 'run', d.target_id, d.author_id, 'other'
          FROM embed_days JOIN definitions d ON d.id = embed_id
      ) job ON job.id = b.id
      LEFT JOIN (SELECT budget_id, sum(cost_usd) AS usd, bool_or(cost_unknown) AS unknown FROM runs WHERE parent_id IS NULL GROUP BY 1) ran
        ON ran.budget_id = b.id,
      LATERAL (SELECT b.cost_usd - coalesce(ran.usd, 0) WHERE b.cost_usd > coalesce(ran.usd, 0)
        UNION ALL SELECT NULL WHERE b.cost_unknown AND ran.unknown IS NOT TRUE AND job.purpose <> 'run') rest(usd);

      INSERT INTO ledger_entries (${COLUMNS})
      SELECT workspace_id, created_at, 'generation', NULL, NULL, user_id, ${idOf('model')}, nullif(cost[1], 'null')::numeric
      FROM generations, regexp_matches(rounds::text, '"costUsd":(null|[0-9.e+-]+)', 'g') cost;

      CREATE INDEX ledger_of_workspace ON ledger_entries (workspace_id, at);
      CREATE INDEX ledger_uncounted ON ledger_entries (id) WHERE state <> 'counted';
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE ledger_entries');
  }
}
