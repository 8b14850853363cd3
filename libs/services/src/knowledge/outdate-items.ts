import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

/** Golden items whose passage is no longer in the document stop counting, and keep no copy of that passage. */
export async function outdateGoldenItems(
  manager: EntityManager,
  document: { id: string; collectionId: string; name: string },
): Promise<void> {
  await runSql(
    manager,
    `UPDATE golden_items i SET passage = '', status = CASE
         WHEN status IN ('pending', 'accepted') THEN 'outdated'
         WHEN status IN ('planned', 'written') THEN 'dropped' ELSE status END
     WHERE collection_id = $2 AND document = $3
       AND NOT EXISTS (SELECT FROM passages p WHERE p.document_id = $1 AND p.text = i.passage)`,
    [document.id, document.collectionId, document.name],
  );
}
