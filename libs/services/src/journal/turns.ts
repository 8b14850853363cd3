import type { Block, JsonObject, Usage } from '@forge/domain';
import { Column, CreateDateColumn, Entity, type EntityManager, PrimaryColumn } from 'typeorm';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import type { CallKey } from './calls';
import { BOOK_TO_RUN } from './spend';
import type { RunTransaction } from './transaction';

export interface AskedBlock {
  block: Block;
  approvalId: string;
  /** The runtime may still be waiting for its answer. */
  open: boolean;
  /** How often its answer has been about to leave. */
  tries?: number;
}

interface LastTurn extends Pick<RuntimeTurn, 'session' | 'instructions'> {
  /** When the message that it answered was sent. */
  askedAt: Date;
}

/** How far a turn has been followed. It is written with the events that it counts. */
export interface TurnProgress {
  batch: number;
  cursor: number | null;
  /** Oldest first. `number` is its call's, or null for one past the limit. */
  openTools: { id: string; number: number | null }[];
  toolCount: number;
  blocks: AskedBlock[];
}

/** What it takes to send, follow and stop a call of the kind `runtime`. */
@Entity('runtime_turns')
export class RuntimeTurn {
  /** Also its idempotency key. */
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') runId!: string;
  @Column('integer') visit!: number;
  @Column('integer') item!: number;
  @Column('integer') number!: number;
  @Column('uuid') workspaceId!: string;
  /** The runtime's. */
  @Column('uuid') versionId!: string;
  /** Turns of one conversation, agent and runtime share a session. */
  @Column('text', { nullable: true }) thread!: string | null;
  /** It goes on without the worker that started it. */
  @Column('boolean') detached!: boolean;
  @Column('json') session!: string;
  @Column('json') instructions!: string;
  /** Exactly what was sent, since a repeat must be the same to the byte. */
  @Column('json') body!: JsonObject;
  /** Until when a repeat is certain to start no second turn. */
  @Column('timestamptz') repeatUntil!: Date;
  /** The runtime's name for it. Null until it has said. */
  @Column('json', { nullable: true }) handle!: string | null;
  @Column('json') progress!: TurnProgress;
  @CreateDateColumn({ type: 'timestamptz' }) createdAt!: Date;
}

export async function readTurn(
  manager: EntityManager,
  { runId, visit, item, number }: CallKey,
): Promise<RuntimeTurn | undefined> {
  return (await findRows(manager, RuntimeTurn, { runId, visit, item, number }))[0];
}

export async function readProgress(tx: RunTransaction, id: string): Promise<TurnProgress | undefined> {
  return (
    await tx.query<Pick<RuntimeTurn, 'progress'>>('SELECT progress FROM runtime_turns WHERE id = $1', [id])
  )[0]?.progress;
}

/** The latest turn of a thread that its runtime took. */
export async function readLastTurn(manager: EntityManager, thread: string): Promise<LastTurn | undefined> {
  const sql = `SELECT session, instructions, (SELECT created_at FROM runs WHERE id = run_id) AS "askedAt"
    FROM runtime_turns WHERE thread = $1 AND handle IS NOT NULL ORDER BY created_at DESC LIMIT 1`;
  return (await runSql<LastTurn>(manager, sql, [thread]))[0];
}

/** The number of the visit's next call, and the event after which its text will come. */
export async function nextCallPlace(
  tx: RunTransaction,
  { runId, visit, item }: Omit<CallKey, 'number'>,
): Promise<{ number: number; afterSeq: number }> {
  const [place] = await tx.query<{ number: number; afterSeq: number }>(
    `SELECT last_seq AS "afterSeq",
       (SELECT coalesce(max(number), 0) + 1 FROM run_calls WHERE (run_id, visit, item) = ($1, $2, $3)) AS number
     FROM runs WHERE id = $1`,
    [runId, visit, item],
  );
  return place ?? { number: 1, afterSeq: 0 };
}

/** `usage` is the turn's so far. A runtime pays for its own model, so the cost of the runs above it becomes unknown. */
export async function mirrorUsage(
  tx: RunTransaction,
  { runId, visit, item, number }: CallKey,
  usage?: Usage,
): Promise<void> {
  await tx.query(
    `WITH before AS (SELECT input_tokens, output_tokens FROM run_calls WHERE (run_id, visit, item, number) = ($1, $2, $3, $4)),
     call AS (
       UPDATE run_calls SET input_tokens = coalesce($5, input_tokens), output_tokens = coalesce($6, output_tokens)
       WHERE (run_id, visit, item, number) = ($1, $2, $3, $4)),
     booked AS (${BOOK_TO_RUN}, 'runtime', NULL,
         coalesce($5 - coalesce(before.input_tokens, 0), 0), coalesce($6 - coalesce(before.output_tokens, 0), 0)
       FROM before, runs r WHERE r.id = $1 AND (NOT r.cost_unknown
         OR $5 <> coalesce(before.input_tokens, 0) OR $6 <> coalesce(before.output_tokens, 0)))
     UPDATE runs r SET cost_unknown = true,
       input_tokens = r.input_tokens + coalesce($5 - coalesce(before.input_tokens, 0), 0),
       output_tokens = r.output_tokens + coalesce($6 - coalesce(before.output_tokens, 0), 0)
     FROM before WHERE r.id = ANY(CAST((SELECT lineage FROM runs WHERE id = $1) AS uuid[]))`,
    [runId, visit, item, number, usage?.input, usage?.output],
  );
}

/** Has a turn that outlives its worker stopped. False if its start left, and nobody knows what came of it. */
export async function abandonTurn(
  tx: RunTransaction,
  { runId, visit, item, number }: CallKey,
): Promise<boolean> {
  const [turn] = await tx.query<Pick<RuntimeTurn, 'id' | 'detached' | 'handle'>>(
    'SELECT id, detached, handle FROM runtime_turns WHERE (run_id, visit, item, number) = ($1, $2, $3, $4)',
    [runId, visit, item, number],
  );
  if (!turn?.detached) return true;
  if (turn.handle !== null) await tx.post({ kind: 'stopTurn', runId: turn.id });
  return turn.handle !== null;
}
