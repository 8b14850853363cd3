import { groupBy, type InnerPart, type ReusedVisit, type RunStatus, WHOLE_STEP } from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import { Run } from '../journal/entities';
import { planOf, type RunFacts } from '../journal/plan';
import type { VisitKey } from '../journal/visits';
import { findRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { findMarks, findPartPoint, type RetryPoint } from './retry-point';

// What the first visit of a retry keeps of the visit that it repeats: items, and the finished steps of blocks and branches.

/** The visit that is taken up, and the step within it to go back to. */
interface Takeover {
  runId: string;
  visit: number;
  from: string | null;
}

interface PastItem {
  item: number;
  /** `kept` is not done again, a `resumed` block goes on from where it got, and a `fresh` one was undone. */
  fate: 'kept' | 'resumed' | 'fresh';
  /** Where it was performed, as far as it was. */
  origin: { runId: string; item: number };
}

export type PartRun = Run & { part: InnerPart };

export interface PastPart {
  run: PartRun;
  visits: ReusedVisit[];
  /** Undefined if all of it is kept. */
  point: RetryPoint | undefined;
}

function takeoverAt(runId: string, { stepId, visit, resumesFrom }: Omit<RetryPoint, 'reused'>): Takeover {
  return { runId, visit, from: resumesFrom === stepId ? null : resumesFrom };
}

/** Undefined unless this is the first visit of a retry that keeps anything of it. */
export function takeoverOf(
  { retryOf, resumesFrom, position }: RunFacts,
  { stepId, visit }: { stepId: string; visit: number },
): Takeover | undefined {
  if (!retryOf || resumesFrom === null || visit !== position.visit) return undefined;
  return takeoverAt(retryOf, { stepId, visit, resumesFrom });
}

export async function findPastItems(
  manager: EntityManager,
  { runId, visit, from }: Takeover,
): Promise<PastItem[]> {
  // One that never began has only the block that it was to take up.
  const rows = await runSql<{
    item: number;
    status: RunStatus;
    originRunId: string | null;
    originItem: number;
  }>(
    manager,
    `SELECT item, status, origin_item AS "originItem",
       CASE WHEN NOT EXISTS (SELECT FROM run_calls c WHERE (c.run_id, c.visit, c.item) = (v.run_id, v.number, v.item))
         THEN origin_run_id END AS "originRunId"
     FROM run_visits v WHERE run_id = $1 AND number = $2 AND item <> ${WHOLE_STEP} ORDER BY item`,
    [runId, visit],
  );
  if (rows.length === 0) return [];
  const marks = (await findMarks(manager, runId, from)).filter((mark) => mark.visit === visit);
  const marked = groupBy(marks, ({ item }) => item);
  return rows.map(({ item, status, originRunId, originItem }): PastItem => {
    const own = marked.get(item) ?? [];
    const isWhole = status === 'succeeded' && own.length === 0;
    return {
      item,
      fate: own.some(({ isTop, undone }) => isTop && undone) ? 'fresh' : isWhole ? 'kept' : 'resumed',
      origin: originRunId ? { runId: originRunId, item: originItem } : { runId, item },
    };
  });
}

/** The item whose block an item of a retry takes up, if there is one. */
export async function findItemOrigin(manager: EntityManager, key: VisitKey): Promise<VisitKey | undefined> {
  const [origin] = await runSql<VisitKey>(
    manager,
    `SELECT origin_run_id AS "runId", number AS visit, origin_item AS item FROM run_visits
     WHERE (run_id, number, item) = ($1, $2, $3) AND origin_run_id IS NOT NULL`,
    [key.runId, key.visit, key.item],
  );
  return origin;
}

/** The latest try of the block, or of each branch, of a visit or an item, with where each is taken up. */
export async function findPastParts(
  manager: EntityManager,
  { runId, visit, item }: VisitKey,
  from: string | null,
): Promise<PastPart[]> {
  const latest = await runSql<{ id: string }>(
    manager,
    `SELECT DISTINCT ON (key) child_run_id AS id FROM run_calls
     WHERE (run_id, visit, item) = ($1, $2, $3) AND kind = 'part' ORDER BY key, number DESC`,
    [runId, visit, item],
  );
  if (latest.length === 0) return [];
  const parts: PastPart[] = [];
  for (const run of (await findRows(manager, Run, { id: In(latest.map(({ id }) => id)) })) as PartRun[]) {
    const { definition } = await planOf(manager, run);
    parts.push({ run, ...(await findPartPoint(manager, run, definition, from)) });
  }
  // A winner that was kept would win again before the branch that is asked for had begun.
  const isRaceRerun = parts.some(
    ({ run, point }) => run.part.races && from !== null && point && point.resumesFrom === from,
  );
  return isRaceRerun ? parts.filter(({ point }) => point) : parts;
}

/** All that a retry from this point keeps within its first visit, at any depth. */
export async function surveyTakeover(
  manager: EntityManager,
  runId: string,
  point: RetryPoint,
): Promise<{ items: VisitKey[]; parts: PastPart[] }> {
  const survey: { items: VisitKey[]; parts: PastPart[] } = { items: [], parts: [] };
  async function visitAt(id: string, at: RetryPoint | undefined): Promise<void> {
    if (!at?.resumesFrom) return;
    const takeover = takeoverAt(id, at);
    const { visit } = takeover;
    const holders = [{ runId: id, visit, item: WHOLE_STEP }];
    for (const { item, fate, origin } of await findPastItems(manager, takeover)) {
      if (fate === 'kept') survey.items.push({ runId: id, visit, item });
      if (fate === 'resumed') holders.push({ ...origin, visit });
    }
    const hasParts = await runSql(
      manager,
      `SELECT FROM runs WHERE parent_id = ANY($1) AND trigger = 'part' LIMIT 1`,
      [[...new Set(holders.map((holder) => holder.runId))]],
    );
    for (const holder of hasParts.length > 0 ? holders : []) {
      for (const part of await findPastParts(manager, holder, takeover.from)) {
        survey.parts.push(part);
        await visitAt(part.run.id, part.point);
      }
    }
  }
  await visitAt(runId, point);
  return survey;
}
