import type { EntityManager } from 'typeorm';
import { preparedOn } from '../platform/prepared';
import { asJson, runSql } from '../platform/sql';

export interface MemoryPlace {
  definitionId: string;
  memoryKey: string;
}

export interface Note {
  id: string;
  text: string;
}

interface Notes {
  /** Oldest first. */
  notes: Note[];
  /** Older notes did not fit. */
  cut: boolean;
}

/** The newest notes, as far as they fit in `maxBytes`, and always one. */
export async function readNotes(
  manager: EntityManager,
  place: MemoryPlace,
  maxBytes: number,
  writtenBy?: Date,
): Promise<Notes> {
  // Walks back a note at a time, as there may be years of them.
  const before = `SELECT id, text FROM memory_notes WHERE definition_id = $1 AND key = $2
    AND created_at <= coalesce($4::timestamptz, 'infinity')`;
  const rows = await preparedOn(manager).query<Note & { fits: boolean }>(
    `WITH RECURSIVE recent AS (
       SELECT *, octet_length(text::text)::bigint AS bytes, true AS fits FROM (${before} ORDER BY id DESC LIMIT 1) newest
       UNION ALL
       SELECT older.*, bytes + octet_length(older.text::text), bytes + octet_length(older.text::text) <= $3
       FROM recent, LATERAL (${before} AND id < recent.id ORDER BY id DESC LIMIT 1) older WHERE fits)
     SELECT id, CASE WHEN fits THEN text END AS text, fits FROM recent ORDER BY id`,
    [place.definitionId, place.memoryKey, maxBytes, writtenBy],
  );
  return { notes: rows.filter(({ fits }) => fits), cut: rows.some(({ fits }) => !fits) };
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
  await runSql(
    manager,
    'INSERT INTO memory_notes (definition_id, key, text, run_id) VALUES ($1, $2, $3, $4)',
    [place.definitionId, place.memoryKey, asJson(text), runId],
  );
}

export async function deleteNotes(manager: EntityManager, place: MemoryPlace): Promise<void> {
  await runSql(manager, 'DELETE FROM memory_notes WHERE definition_id = $1 AND key = $2', [
    place.definitionId,
    place.memoryKey,
  ]);
}
