import { type Chunk, closestChunk } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

/** The retrieval scorer looks for an item's very passage, so when a file is read anew, its items move to the new ones. */
export async function followPassages(
  manager: EntityManager,
  document: { collectionId: string; name: string },
  chunks: Chunk[],
): Promise<void> {
  const items = await runSql<{ id: string; passage: string; answer: string | null }>(
    manager,
    'SELECT id, passage, answer FROM golden_items WHERE collection_id = $1 AND document = $2',
    [document.collectionId, document.name],
  );
  const texts = new Set(chunks.map(({ text }) => text));
  const moved = items.filter(({ passage }) => !texts.has(passage));
  if (moved.length === 0) return;
  const closest = closestChunk(chunks);
  for (const { id, passage, answer } of moved) {
    const chunk = closest(passage, answer ?? '');
    const sql = 'UPDATE golden_items SET passage = $2, heading = $3, page = $4 WHERE id = $1';
    if (chunk) await runSql(manager, sql, [id, chunk.text, chunk.heading, chunk.page]);
  }
}
