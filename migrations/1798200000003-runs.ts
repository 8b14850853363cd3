import type { MigrationInterface, QueryRunner } from 'typeorm';

// Whatever users, models and tools wrote is `json`: unlike `text` and `jsonb`, it can hold any character.
export class Runs1798200000003 implements MigrationInterface {
  readonly name = 'Runs1798200000003';

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE conversations (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        definition_id uuid NOT NULL REFERENCES definitions ON DELETE CASCADE,
        user_id uuid NOT NULL REFERENCES users,
        title json NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX conversations_of_user ON conversations (user_id, workspace_id, created_at DESC, id DESC);

      CREATE TABLE runs (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        definition_id uuid NOT NULL REFERENCES definitions ON DELETE CASCADE,
        version integer NOT NULL,
        pins json NOT NULL,
        trusted boolean NOT NULL,
        trigger text NOT NULL,
        actor_id uuid NOT NULL REFERENCES users,
        actor_role text NOT NULL,
        idempotency_key text,
        conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
        private_to uuid,
        parent_id uuid,
        root_id uuid NOT NULL,
        root_definition_id uuid NOT NULL,
        lineage uuid[] NOT NULL,
        each_call json,
        retry_of uuid,
        first_try_id uuid NOT NULL,
        position json NOT NULL,
        vars json NOT NULL,
        input json,
        memory_key text NOT NULL,
        status text NOT NULL DEFAULT 'queued',
        output json,
        error json,
        spend_cap_usd numeric(22, 10),
        reserved_usd numeric(22, 10) NOT NULL DEFAULT 0,
        cost_usd numeric(22, 10) NOT NULL DEFAULT 0,
        cost_unknown boolean NOT NULL DEFAULT false,
        input_tokens bigint NOT NULL DEFAULT 0,
        output_tokens bigint NOT NULL DEFAULT 0,
        last_seq integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now(),
        started_at timestamptz,
        ended_at timestamptz,
        checked_at timestamptz NOT NULL DEFAULT now()
      ) WITH (fillfactor = 85);
      CREATE INDEX runs_of_workspace ON runs (workspace_id, created_at DESC, id DESC);
      CREATE INDEX runs_of_definition ON runs (definition_id, created_at DESC, id DESC);
      CREATE INDEX runs_of_conversation ON runs (conversation_id, created_at) WHERE conversation_id IS NOT NULL;
      CREATE INDEX runs_of_root ON runs (root_id) WHERE parent_id IS NOT NULL;
      CREATE INDEX runs_of_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
      CREATE INDEX runs_retries ON runs (first_try_id) WHERE retry_of IS NOT NULL;
      CREATE INDEX runs_open ON runs (checked_at) WHERE ended_at IS NULL;
      CREATE INDEX runs_last ON runs (definition_id, memory_key, ended_at DESC) WHERE status = 'succeeded';
      CREATE UNIQUE INDEX runs_idempotency ON runs (definition_id, idempotency_key)
        WHERE idempotency_key IS NOT NULL;

      CREATE TABLE run_visits (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        number integer NOT NULL,
        item integer NOT NULL,
        step_id text NOT NULL,
        status text NOT NULL,
        attempt integer NOT NULL DEFAULT 1,
        fence integer NOT NULL DEFAULT 0,
        item_value json,
        input json,
        output json,
        error json,
        conditions json,
        next_step_id text,
        wait_reason text,
        wake_at timestamptz,
        reused boolean NOT NULL DEFAULT false,
        started_at timestamptz,
        ended_at timestamptz,
        PRIMARY KEY (run_id, number, item)
      );
      CREATE INDEX run_visits_of_step ON run_visits (run_id, step_id, number DESC) WHERE item = -1;
      CREATE INDEX run_visits_open ON run_visits (run_id) WHERE status IN ('running', 'waiting');

      CREATE TABLE run_calls (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        visit integer NOT NULL,
        item integer NOT NULL,
        number integer NOT NULL,
        key text NOT NULL,
        kind text NOT NULL,
        name json NOT NULL,
        status text NOT NULL,
        attempt integer NOT NULL,
        sends integer NOT NULL DEFAULT 0,
        repeatable boolean NOT NULL,
        gate text NOT NULL,
        request json NOT NULL,
        result json,
        error json,
        late_results json,
        approval_id uuid,
        child_run_id uuid,
        after_seq integer NOT NULL DEFAULT 0,
        worst_usd numeric(22, 10),
        cost_usd numeric(22, 10),
        input_tokens bigint,
        output_tokens bigint,
        started_at timestamptz,
        ended_at timestamptz,
        PRIMARY KEY (run_id, visit, item, number)
      );

      CREATE TABLE run_events (
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq integer NOT NULL,
        event json NOT NULL,
        at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (run_id, seq)
      );

      CREATE TABLE run_outbox (
        id uuid PRIMARY KEY,
        run_id uuid NOT NULL,
        kind text NOT NULL,
        key text,
        created_at timestamptz NOT NULL DEFAULT now()
      );

      CREATE TABLE approvals (
        id uuid PRIMARY KEY,
        workspace_id uuid NOT NULL REFERENCES workspaces ON DELETE CASCADE,
        run_id uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
        root_id uuid NOT NULL,
        visit integer NOT NULL,
        item integer NOT NULL,
        call integer,
        step_id text NOT NULL,
        source text NOT NULL,
        kind text NOT NULL,
        status text NOT NULL,
        summary json NOT NULL,
        card json NOT NULL,
        args json,
        args_schema json,
        revision integer NOT NULL DEFAULT 0,
        requester_id uuid NOT NULL REFERENCES users,
        approver_ids uuid[] NOT NULL,
        approver_role text,
        ask_admins boolean NOT NULL,
        quorum integer NOT NULL,
        allow_self boolean NOT NULL,
        votes json NOT NULL,
        escalation json,
        escalates_at timestamptz,
        escalated_at timestamptz,
        deadline timestamptz,
        approve_on_timeout boolean NOT NULL,
        decided_by uuid REFERENCES users,
        decided_at timestamptz,
        comment json,
        output json,
        spent_at timestamptz,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX approvals_of_visit ON approvals (run_id, visit, item);
      CREATE INDEX approvals_of_workspace ON approvals (workspace_id, created_at DESC, id DESC);
      CREATE INDEX approvals_pending ON approvals (workspace_id, created_at DESC, id DESC)
        WHERE status = 'pending';
      CREATE INDEX approvals_pending_in_tree ON approvals (root_id) WHERE status = 'pending';

      CREATE TABLE memory_notes (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        definition_id uuid NOT NULL REFERENCES definitions ON DELETE CASCADE,
        key text NOT NULL,
        text json NOT NULL,
        run_id uuid,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX memory_notes_in_order ON memory_notes (definition_id, key, id);

      CREATE TABLE workers (
        id uuid PRIMARY KEY,
        seen_at timestamptz NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE workers, memory_notes, approvals, run_outbox, run_events, run_calls, run_visits, runs,
        conversations
    `);
  }
}
