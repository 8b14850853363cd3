import type { Pin } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { asJson, queryRows } from '../journal/rows';

export interface MemoryPlace {
  definitionId: string;
  memoryKey: string;
}

export interface Note {
  id: string;
  text: string;
}

export interface Notes {
  /** Oldest first. */
  notes: Note[];
  /** Older notes that did not fit. */
  omitted: number;
}

/** The newest notes, as far as they fit in `maxBytes`, and always one. */
export async function readNotes(
  manager: EntityManager,
  place: MemoryPlace,
  maxBytes: number,
): Promise<Notes> {
  const rows = await queryRows<Note & { total: number }>(
    manager,
    `SELECT id, text, total FROM (
       SELECT id, text, count(*) OVER ()::int AS total, row_number() OVER newer AS n,
         sum(octet_length(text::text)) OVER newer AS bytes
       FROM memory_notes WHERE definition_id = $1 AND key = $2 WINDOW newer AS (ORDER BY id DESC)) recent
     WHERE n = 1 OR bytes <= $3 ORDER BY id`,
    [place.definitionId, place.memoryKey, maxBytes],
  );
  return { notes: rows, omitted: (rows[0]?.total ?? 0) - rows.length };
}

export function joinNotes(notes: Note[]): string {
  return notes.map((note) => note.text).join('\n');
}

export async function addNote(
  manager: EntityManager,
  place: MemoryPlace,
  text: string,
  runId: string | null,
): Promise<void> {
  await manager.query('INSERT INTO memory_notes (definition_id, key, text, run_id) VALUES ($1, $2, $3, $4)', [
    ...[place.definitionId, place.memoryKey],
    ...[asJson(text), runId],
  ]);
}

export async function deleteNotes(manager: EntityManager, place: MemoryPlace): Promise<void> {
  await manager.query('DELETE FROM memory_notes WHERE definition_id = $1 AND key = $2', [
    place.definitionId,
    place.memoryKey,
  ]);
}

/** An untrusted version must not write what a trusted one reads as part of its instructions. */
export async function mayWriteMemory(
  manager: EntityManager,
  { definitionId, trusted }: Pin,
): Promise<boolean> {
  const sql = 'SELECT FROM definitions WHERE id = $1 AND trusted_version IS NULL';
  return trusted || (await queryRows(manager, sql, [definitionId])).length > 0;
}
