import type { Definition } from '@forge/domain';
import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';

export const CACHE_BOUNDS = {
  max: 2000,
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: (value: object): number => JSON.stringify(value).length,
};

// A version never changes, so each process may keep its own copy.
const documents = new LRUCache<string, Definition>(CACHE_BOUNDS);

export async function loadDocuments(
  manager: EntityManager,
  versionIds: string[],
): Promise<Map<string, Definition>> {
  const found = new Map<string, Definition>();
  for (const id of versionIds) {
    const document = documents.get(id);
    if (document) found.set(id, document);
  }
  const missing = versionIds.filter((id) => !found.has(id));
  if (missing.length === 0) return found;

  const sql = 'SELECT id, document FROM definition_versions WHERE id = ANY($1)';
  for (const { id, document } of await runSql<{ id: string; document: Definition }>(manager, sql, [
    missing,
  ])) {
    documents.set(id, document);
    found.set(id, document);
  }
  return found;
}
