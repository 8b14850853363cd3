import type { MigrationInterface, QueryRunner } from 'typeorm';

// The table of embeddings is not here, as pgvector can arrive at any time: see `enableVectors`.
export class Knowledge1798200000009 implements MigrationInterface {
  readonly name = 'Knowledge1798200000009';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE definitions ADD plugin_id uuid, ADD target_id uuid;
      UPDATE definitions d SET target_id = t.target_id FROM triggers t WHERE t.id = d.id;
      CREATE INDEX definitions_of_plugin ON definitions (plugin_id) WHERE plugin_id IS NOT NULL;

      CREATE TABLE budgets (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        cap_usd numeric(22, 10),
        reserved_usd numeric(22, 10) NOT NULL DEFAULT 0,
        cost_usd numeric(22, 10) NOT NULL DEFAULT 0,
        cost_unknown boolean NOT NULL DEFAULT false
      );
      ALTER TABLE runs ADD budget_id uuid, ADD rehearsal json;

      CREATE TABLE collections (
        id uuid PRIMARY KEY REFERENCES definitions ON DELETE CASCADE,
        language text NOT NULL,
        model json,
        model_key text,
        passages integer NOT NULL DEFAULT 0
      );

      CREATE TABLE documents (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        number integer GENERATED ALWAYS AS IDENTITY UNIQUE,
        collection_id uuid NOT NULL REFERENCES collections ON DELETE CASCADE,
        name text NOT NULL,
        content bytea NOT NULL,
        size integer NOT NULL,
        digest text NOT NULL,
        revision integer NOT NULL DEFAULT 1,
        indexed text,
        status text NOT NULL DEFAULT 'queued',
        error json,
        passages integer NOT NULL DEFAULT 0,
        embedded integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        updated_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        UNIQUE (collection_id, name)
      );
      CREATE INDEX documents_in_order ON documents (collection_id, created_at DESC, id DESC);
      CREATE INDEX documents_open ON documents (collection_id, number) WHERE status IN ('queued', 'reading', 'embedding');

      CREATE TABLE passages (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        document_id uuid NOT NULL REFERENCES documents ON DELETE CASCADE,
        collection_id uuid NOT NULL,
        number integer NOT NULL,
        page integer,
        heading text NOT NULL,
        text text NOT NULL,
        words tsvector NOT NULL,
        UNIQUE (document_id, number)
      );
      -- Ranking reads the words of every candidate, so a row is neither compressed nor split while it fits a page.
      ALTER TABLE passages SET (toast_tuple_target = 8160);
      CREATE INDEX passages_of_collection ON passages (collection_id);
      CREATE INDEX passages_by_word ON passages USING gin (words) WITH (gin_pending_list_limit = 512);

      CREATE TABLE collection_terms (
        collection_id uuid NOT NULL REFERENCES collections ON DELETE CASCADE,
        term text COLLATE "C" NOT NULL,
        passages integer NOT NULL,
        PRIMARY KEY (collection_id, term)
      ) WITH (fillfactor = 70);

      CREATE TABLE golden_generations (
        id uuid PRIMARY KEY REFERENCES budgets ON DELETE CASCADE,
        collection_id uuid NOT NULL REFERENCES collections ON DELETE CASCADE,
        actor_id uuid NOT NULL REFERENCES users,
        writer json NOT NULL,
        checker json NOT NULL,
        wanted integer NOT NULL,
        status text NOT NULL,
        near_cap boolean NOT NULL DEFAULT false,
        error json,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        ended_at timestamptz
      );
      CREATE INDEX ON golden_generations (collection_id, created_at DESC, id DESC);
      CREATE UNIQUE INDEX golden_generations_one_open ON golden_generations (collection_id) WHERE ended_at IS NULL;

      CREATE TABLE golden_items (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        collection_id uuid NOT NULL REFERENCES collections ON DELETE CASCADE,
        generation_id uuid NOT NULL REFERENCES golden_generations ON DELETE CASCADE,
        number integer NOT NULL,
        document text NOT NULL,
        page integer,
        heading text NOT NULL,
        passage text NOT NULL,
        status text NOT NULL DEFAULT 'planned',
        question json,
        answer json,
        reason json,
        edited boolean NOT NULL DEFAULT false,
        reviewer_id uuid REFERENCES users,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        UNIQUE (generation_id, number)
      );
      CREATE INDEX ON golden_items (collection_id, status, created_at DESC, id DESC);

      CREATE TABLE evaluation_runs (
        id uuid PRIMARY KEY REFERENCES budgets ON DELETE CASCADE,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        evaluation_id uuid,
        target_id uuid NOT NULL,
        collection_id uuid,
        version integer NOT NULL,
        pins json NOT NULL,
        settings json NOT NULL,
        judge json,
        actor_id uuid NOT NULL REFERENCES users,
        actor_role text NOT NULL,
        is_private boolean NOT NULL,
        status text NOT NULL,
        case_count integer NOT NULL,
        scores json,
        created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
        ended_at timestamptz
      );
      CREATE INDEX ON evaluation_runs (workspace_id, created_at DESC, id DESC);
      CREATE INDEX evaluation_runs_open ON evaluation_runs (id) WHERE ended_at IS NULL;

      CREATE TABLE evaluation_cases (
        evaluation_run_id uuid NOT NULL REFERENCES evaluation_runs ON DELETE CASCADE,
        number integer NOT NULL,
        key text NOT NULL,
        given json NOT NULL,
        status text NOT NULL DEFAULT 'queued',
        run_id uuid,
        output json,
        error json,
        scores json NOT NULL DEFAULT '[]',
        PRIMARY KEY (evaluation_run_id, number)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE IF EXISTS passage_vectors;
      DROP TABLE evaluation_cases, evaluation_runs, golden_items, golden_generations, collection_terms, passages,
        documents, collections, budgets;
      ALTER TABLE runs DROP budget_id, DROP rehearsal;
      ALTER TABLE definitions DROP plugin_id, DROP target_id;
    `);
  }
}
