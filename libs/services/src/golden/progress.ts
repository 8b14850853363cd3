import { type Batch, type GoldenGenerationStatus, hasRole, isNearDuplicate } from '@forge/domain';
import { type EntityManager, In, IsNull } from 'typeorm';
import { findActor } from '../access/actors';
import { wakeAwaiting } from '../copilot-agent/awaited';
import { StoredDefinition } from '../definitions/entities';
import { canSeeDefinition } from '../definitions/visibility';
import { takeLock } from '../platform/locks';
import { transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { findRows, getRow, updateRows } from '../platform/rows';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { GoldenGeneration, GoldenItem } from './entities';

// What a generation's workflow reads and writes.

const AT_ONCE = 4;
/** Small, so that a cancellation or a lost access is soon noticed. */
const BATCH = 40;
/** Passages to try for each item that is wanted, before giving up on the rest. */
const TRIES_PER_ITEM = 3;
const SHORTEST_PASSAGE = 40;

/** SQL for whether the passage `p` can still get an item. */
export const UNUSED_PASSAGE = `octet_length(p.text) >= ${SHORTEST_PASSAGE} AND NOT EXISTS (
  SELECT FROM golden_items used WHERE used.collection_id = p.collection_id AND used.passage = p.text AND used.status <> 'dropped')`;

export async function findOpenGoldenGeneration(
  { db }: Platform,
  id: string,
): Promise<GoldenGeneration | undefined> {
  return (await findRows(db.manager, GoldenGeneration, { id, endedAt: IsNull() }))[0];
}

export async function updateGoldenGeneration(
  { db, wakeups }: Platform,
  { id, collectionId }: GoldenGeneration,
  changes: Partial<GoldenGeneration>,
): Promise<void> {
  await updateRows(db.manager, GoldenGeneration, { id, endedAt: IsNull() }, changes);
  wakeups.notify(topics.collection(collectionId));
}

/** End states are final. What it had not finished is let go, so that those passages are free again. */
export async function endGoldenGeneration(
  platform: Platform,
  { id, collectionId }: GoldenGeneration,
  status: GoldenGenerationStatus,
  error: string | null = null,
): Promise<void> {
  await transactAndPost(platform, async (manager) => {
    await takeLock(manager, `golden:${collectionId}`);
    await updateRows(
      manager,
      GoldenGeneration,
      { id, endedAt: IsNull() },
      { status, error, endedAt: new Date() },
    );
    await manager.delete(GoldenItem, { generationId: id, status: In(['planned', 'written']) });
    return wakeAwaiting(manager, id);
  });
  platform.wakeups.notify(topics.collection(collectionId));
}

async function mayGoOn(
  manager: EntityManager,
  { collectionId, actorId }: GoldenGeneration,
): Promise<boolean> {
  const collection = await getRow(manager, StoredDefinition, { id: collectionId });
  const actor = await findActor(manager, collection.workspaceId, actorId);
  return actor !== null && hasRole(actor.role, 'builder') && canSeeDefinition(actor, collection);
}

/** Takes a passage from each document in turn, those with the fewest items first, and from anywhere in it. */
function planItems(
  manager: EntityManager,
  { id, collectionId }: GoldenGeneration,
  planned: number,
  count: number,
): Promise<unknown> {
  return runSql(
    manager,
    `WITH have AS (
       SELECT document, count(*) AS items FROM golden_items
       WHERE collection_id = $2 AND status <> 'dropped' GROUP BY document),
     free AS (
       SELECT p.id, p.document_id, row_number() OVER (PARTITION BY p.document_id ORDER BY hashtext($1::uuid::text || p.id)) AS turn
       FROM passages p WHERE p.collection_id = $2 AND ${UNUSED_PASSAGE}
         AND NOT EXISTS (SELECT FROM golden_items tried WHERE tried.generation_id = $1 AND tried.passage = p.text)),
     chosen AS (
       SELECT free.id, d.name, row_number() OVER (ORDER BY turn + coalesce(items, 0), hashtext($1::uuid::text || d.id)) AS n
       FROM free JOIN documents d ON d.id = free.document_id LEFT JOIN have ON have.document = d.name ORDER BY n LIMIT $4)
     INSERT INTO golden_items (collection_id, generation_id, number, document, page, heading, passage)
     SELECT $2, $1, $3 + n, name, page, heading, text FROM chosen JOIN passages USING (id) ORDER BY n`,
    [id, collectionId, planned, count],
  );
}

/** Plans as many items as are still wanted, and ends the generation when there are none to do. */
export async function nextGoldenItems(platform: Platform, id: string): Promise<Batch> {
  const generation = await findOpenGoldenGeneration(platform, id);
  const none = { items: [], atOnce: 1 };
  if (!generation) return none;
  if (!(await mayGoOn(platform.db.manager, generation))) {
    await endGoldenGeneration(
      platform,
      generation,
      'failed',
      'The person who started it may no longer change this collection.',
    );
    return none;
  }
  const { open, missing } = await platform.db.transaction(async (manager) => {
    await takeLock(manager, `golden:${generation.collectionId}`);
    const read = (): Promise<Pick<GoldenItem, 'number' | 'status'>[]> =>
      // Those that are half paid for come first.
      runSql(
        manager,
        `SELECT number, status FROM golden_items WHERE generation_id = $1 ORDER BY status = 'planned', number`,
        [id],
      );
    const items = await read();
    const missing = generation.wanted - items.filter(({ status }) => status !== 'dropped').length;
    const count = Math.min(missing, BATCH, TRIES_PER_ITEM * generation.wanted - items.length);
    const stillOpen = await manager.existsBy(GoldenGeneration, { id, endedAt: IsNull() });
    if (count > 0 && stillOpen) await planItems(manager, generation, items.length, count);
    return {
      missing,
      open: (await read()).filter(({ status }) => status === 'planned' || status === 'written'),
    };
  });
  if (open.length === 0)
    await endGoldenGeneration(platform, generation, missing > 0 ? 'exhausted' : 'finished');
  return {
    items: open.slice(0, BATCH).map(({ number }) => number),
    atOnce: generation.nearCap ? 1 : AT_ONCE,
  };
}

export async function findOpenGoldenItem(
  { db }: Platform,
  generationId: string,
  number: number,
): Promise<GoldenItem | undefined> {
  return (
    await findRows(db.manager, GoldenItem, { generationId, number, status: In(['planned', 'written']) })
  )[0];
}

/** Moves it on from the status that it was read with. A question that the set has already is dropped instead. */
export async function advanceGoldenItem(
  { db, wakeups }: Platform,
  item: GoldenItem,
  changes: Partial<GoldenItem>,
): Promise<void> {
  const { id, status, collectionId } = item;
  await db.transaction(async (manager) => {
    await takeLock(manager, `golden:${collectionId}`);
    const sql = `SELECT question FROM golden_items WHERE collection_id = $1 AND status NOT IN ('planned', 'dropped', 'outdated')`;
    const others = changes.question ? await runSql<{ question: string }>(manager, sql, [collectionId]) : [];
    const repeats = isNearDuplicate(
      changes.question ?? '',
      others.map(({ question }) => question),
    );
    const dropped = { status: 'dropped', reason: 'The set has a question much like it.' } as const;
    await updateRows(manager, GoldenItem, { id, status }, { ...changes, ...(repeats && dropped) });
  });
  wakeups.notify(topics.collection(collectionId));
}
