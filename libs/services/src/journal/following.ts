import {
  type Failure,
  type Json,
  LIMITS,
  nameItems,
  placeOfChild,
  placeOfCleanup,
  placeOfItem,
  placeOfPart,
  placeOfUndo,
  placeOfVisit,
  type RecordedRun,
  type RecordedVisit,
  readUndoId,
  type RunPlace,
  type RunRecord,
  TOP_PLACE,
  WHOLE_STEP,
} from '@forge/domain';
import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { oneRow, runSql } from '../platform/sql';
import { stopRun } from './endings';
import type { Call, Run } from './entities';
import type { RunPlan } from './plan';
import { readRecord } from './record';
import type { RunTransaction } from './transaction';
import type { VisitKey } from './visits';

/** Finds what the record has in the places of one replayed tree's runs and visits. A place never changes. */
export class Following {
  private readonly runPlaces = new Map<string, RunPlace>();
  private readonly visitPlaces = new Map<string, string>();
  private readonly itemNames = new Map<string, string[]>();

  constructor(
    readonly record: RunRecord,
    readonly bytes: number,
  ) {}

  async run(manager: EntityManager, runId: string): Promise<RecordedRun | undefined> {
    return this.record.runs.get((await this.placeOfRun(manager, runId)).key);
  }

  /** Of a visit that has its row. */
  async visit(manager: EntityManager, key: VisitKey): Promise<RecordedVisit | undefined> {
    return this.record.visits.get(await this.placeOf(manager, key));
  }

  private async placeOfRun(manager: EntityManager, runId: string): Promise<RunPlace> {
    const place = this.runPlaces.get(runId) ?? (await this.findRun(manager, runId));
    this.runPlaces.set(runId, place);
    return place;
  }

  private async findRun(manager: EntityManager, runId: string): Promise<RunPlace> {
    const sql = 'SELECT parent_id AS "parentId", part FROM runs WHERE id = $1';
    const { parentId, part } = await oneRow<Pick<Run, 'parentId' | 'part'>>(manager, sql, [runId]);
    if (!parentId) return TOP_PLACE;
    const around = await this.placeOfRun(manager, parentId);
    if (part?.kind === 'cleanup') return placeOfCleanup(around);

    const { visit, item, key, name, count } = await oneRow<Call & { count: number }>(
      manager,
      `SELECT c.visit, c.item, c.key, c.name, (
         SELECT count(*)::int FROM run_calls other
         WHERE (other.run_id, other.visit, other.item) = (c.run_id, c.visit, c.item) AND other.number <= c.number
           AND other.child_run_id IS NOT NULL AND other.name::text = c.name::text) AS count
       FROM run_calls c WHERE c.run_id = $1 AND c.child_run_id = $2`,
      [parentId, runId],
    );
    const starter = await this.placeOf(manager, { runId: parentId, visit, item });
    return part ? placeOfPart(around, starter, key, count) : placeOfChild(starter, name, count);
  }

  private async placeOf(manager: EntityManager, key: VisitKey): Promise<string> {
    const id = `${key.runId}/${key.visit}`;
    const whole = this.visitPlaces.get(id) ?? (await this.findVisit(manager, key));
    this.visitPlaces.set(id, whole);
    if (key.item === WHOLE_STEP) return whole;

    const names = this.itemNames.get(id) ?? (await this.findItems(manager, key, whole));
    this.itemNames.set(id, names);
    return placeOfItem(whole, names[key.item] ?? '');
  }

  private async findVisit(manager: EntityManager, { runId, visit }: VisitKey): Promise<string> {
    const { stepId, count } = await oneRow<{ stepId: string; count: number }>(
      manager,
      `SELECT v.step_id AS "stepId", (
         SELECT count(*)::int FROM run_visits
         WHERE (run_id, item, step_id) = (v.run_id, v.item, v.step_id) AND number <= v.number) AS count
       FROM run_visits v WHERE (v.run_id, v.number, v.item) = ($1, $2, ${WHOLE_STEP})`,
      [runId, visit],
    );
    if (!readUndoId(stepId).role) return placeOfVisit(await this.placeOfRun(manager, runId), stepId, count);
    const sql = `SELECT of_run_id AS "runId", of_visit AS visit, of_item AS item FROM run_undos WHERE (cleanup_id, visit) = ($1, $2)`;
    return placeOfUndo(
      await this.placeOf(manager, await oneRow<VisitKey>(manager, sql, [runId, visit])),
      stepId,
    );
  }

  private async findItems(
    manager: EntityManager,
    { runId, visit }: VisitKey,
    whole: string,
  ): Promise<string[]> {
    const items = await runSql<{ value: Json }>(
      manager,
      `SELECT item_value AS value FROM run_visits WHERE (run_id, number) = ($1, $2) AND item <> ${WHOLE_STEP} ORDER BY item`,
      [runId, visit],
    );
    return nameItems(
      this.record.visits.get(whole)?.itemValues ?? [],
      items.map(({ value }) => value),
    );
  }
}

// The record of a run that has ended never changes, so each process may keep its own copy.
const followed = new LRUCache<string, Following>({
  max: 64,
  maxSize: 2 * LIMITS.replayRecordBytes,
  sizeCalculation: ({ bytes }) => bytes,
  ttl: LIMITS.defaultCaseMs,
});

/** Undefined unless the run follows a record. */
export async function followingOf(
  manager: EntityManager,
  { run, policy, pinned }: RunPlan,
): Promise<Following | undefined> {
  if (!policy.follows) return undefined;
  const known = followed.get(run.rootId);
  if (known) return known;
  const { record, bytes } = await readRecord(manager, policy.follows, { renamedFor: pinned });
  const following = new Following(record, bytes);
  followed.set(run.rootId, following);
  return following;
}

/** SQL: the open runs of the tree $1 that no other open run waits for. */
export const OPEN_TOPS = `runs WHERE ended_at IS NULL AND id IN (
  SELECT $1::uuid UNION ALL SELECT id FROM runs WHERE parent_id IS NOT NULL AND root_id = $1 AND trigger = 'cleanup')`;

/** Ends all that a replayed tree has under way. No clean-up follows, as the record does not say what would. */
export async function stopFollowing(tx: RunTransaction, error: Failure): Promise<void> {
  for (const { id } of await tx.query<{ id: string }>(`SELECT id FROM ${OPEN_TOPS}`, [tx.tree.rootId]))
    await stopRun(tx, id, { status: 'cancelled', error });
}
