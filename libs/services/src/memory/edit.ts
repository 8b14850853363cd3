import { createHash } from 'node:crypto';
import { ForgeError, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { findDefinition } from '../definitions/find';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { requireMemoryKey, requireValue } from '../runs/compose';
import { addNote, joinNotes, type MemoryPlace, type Note, readNotes } from './notes';

const KEYS_LISTED = 1000;

interface MemoryRequest {
  name: string;
  /** For a definition with a `memoryKey`. */
  key?: string | null;
}

export interface Memory {
  key: string;
  text: string;
  /** Changes with the text. */
  revision: string;
  /** The keys that hold something. */
  keys: string[];
}

function revisionOf(notes: Note[]): string {
  return createHash('sha256')
    .update(notes.map((note) => note.id).join())
    .digest('base64url');
}

async function view(manager: EntityManager, place: MemoryPlace): Promise<Memory> {
  const { notes } = await readNotes(manager, place, LIMITS.valueBytes);
  const keys = await runSql<{ key: string }>(
    manager,
    `SELECT DISTINCT key FROM memory_notes WHERE definition_id = $1 ORDER BY key LIMIT ${KEYS_LISTED}`,
    [place.definitionId],
  );
  return {
    key: place.memoryKey,
    text: joinNotes(notes),
    revision: revisionOf(notes),
    keys: keys.map(({ key }) => key),
  };
}

export async function getMemory(ctx: Context, { name, key }: MemoryRequest): Promise<Memory> {
  const { id } = await findDefinition(ctx, 'runnable', name);
  return view(ctx.db.manager, { definitionId: id, memoryKey: requireMemoryKey(key ?? '') });
}

/** Replaces the text; an empty one clears it. With a `revision`, it refuses to overwrite what runs wrote since. */
export async function saveMemory(
  ctx: Context,
  input: MemoryRequest & { text: string; revision?: string | null },
): Promise<Memory> {
  requireRole(ctx.actor, 'builder');
  const definition = await findDefinition(ctx, 'runnable', input.name);
  // A trusted run reads its memory as part of its instructions.
  if (definition.trustedVersion !== null) requireRole(ctx.actor, 'admin');
  requireValue(input.text, 'text');
  const place = { definitionId: definition.id, memoryKey: requireMemoryKey(input.key ?? '') };

  return ctx.db.transaction(async (manager) => {
    await takeLock(manager, `memory:${definition.id}`);
    const { notes } = await readNotes(manager, place, LIMITS.valueBytes);
    if (input.revision && input.revision !== revisionOf(notes)) {
      throw new ForgeError('CONFLICT', 'The memory has changed since you read it. Read it again.');
    }
    // By id, so that a note which a run commits meanwhile stays.
    await runSql(
      manager,
      'DELETE FROM memory_notes WHERE definition_id = $1 AND key = $2 AND (id = ANY($3) OR id < $4)',
      [definition.id, place.memoryKey, notes.map((note) => note.id), notes[0]?.id],
    );
    if (input.text !== '') await addNote(manager, place, input.text, null);
    await recordAudit(manager, ctx.actor, {
      action: input.text === '' ? 'memory.cleared' : 'memory.edited',
      subject: { type: definition.kind, id: definition.id, name: definition.name },
      details: { key: place.memoryKey },
    });
    return view(manager, place);
  });
}
