import { asGiven, childOf, type FileValue, isSameValue, type JsonObject, type Runnable } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { VALUE_OF_F } from '../files/given';
import type { Run } from '../journal/entities';
import { isWatched, openPins } from '../journal/plan';
import { runsOfRecord } from '../journal/record';
import { runSql } from '../platform/sql';
import { composeRun, type NewRun } from '../runs/compose';
import type { Replay } from './entities';

/** A run does not say which of its variables were given. One that equals its default then takes its default now. */
function variablesFor(now: Runnable, then: Runnable, { vars }: Run): JsonObject {
  const isDefault = (name: string): boolean =>
    now.variables?.[name]?.default !== undefined &&
    isSameValue(childOf(vars, name), then.variables?.[name]?.default);
  return Object.fromEntries(
    Object.entries(asGiven(now.variables, vars)).filter(([name]) => !isDefault(name)),
  );
}

/** All that the real run could open, so that its recorded answers name files that the replay has too. */
function findFiles(
  manager: EntityManager,
  { id, rootId, conversationId, createdAt }: Run,
): Promise<FileValue[]> {
  return runSql<FileValue>(
    manager,
    `SELECT DISTINCT ${VALUE_OF_F} FROM run_files h JOIN files f ON f.id = h.file_id WHERE h.root_id IN (
       SELECT $2::uuid UNION ALL SELECT id FROM runs WHERE conversation_id = $3 AND created_at < $4)
       AND ($1::uuid = $2 OR h.run_id = ANY(ARRAY${runsOfRecord('$1')}))`,
    [id, rootId, conversationId, createdAt],
  );
}

/** Such a run is hidden from some who see its own definition, and its replay would not be. */
async function hasPrivateCaller(
  manager: EntityManager,
  { definitionId, rootDefinitionId }: Run,
): Promise<boolean> {
  const sql = `SELECT FROM definitions WHERE id = $1 AND visibility <> 'workspace'`;
  return rootDefinitionId !== definitionId && (await runSql(manager, sql, [rootDefinitionId])).length > 0;
}

/** The run that follows `source`. Throws what starting it would, such as for a variable that is missing. */
export async function composeReplayed(manager: EntityManager, replay: Replay, source: Run): Promise<NewRun> {
  const { id, workspaceId, actorId: userId, actorRole: role, targetId } = replay;
  const pinned = await openPins(manager, replay.pins);
  const definition = pinned.byId(targetId);
  const files = (source.files ?? []).map((value) => ({ value }));
  const fresh = composeRun({ workspaceId, userId, role }, pinned, definition.name, {
    vars: variablesFor(definition, (await openPins(manager, source.pins)).byId(targetId), source),
    input: source.input,
    files,
    // The real run was checked to have its files, and a whole conversation may have more than one run can be given.
    isChild: true,
  });
  const kept = (await findFiles(manager, source)).map((value) => ({ value, isKept: true }));
  const { scheduledAt, context, notices } = source;
  return {
    ...fresh,
    ...{ scheduledAt, context, notices },
    given: [...kept, ...files],
    // It stays out of the real run's conversation, and still takes its input as a message.
    prelude: source.prelude ?? (isWatched(source) ? { system: '', messages: [], given: {} } : null),
    trigger: 'replay',
    notify: null,
    maxConcurrency: null,
    privateTo:
      fresh.privateTo ?? source.privateTo ?? ((await hasPrivateCaller(manager, source)) ? userId : null),
    sharedCapId: id,
    rehearsal: {
      replay: { id, sourceId: source.id, ofVisitor: source.embedId !== null },
      sideEffects: false,
      approves: false,
      stubs: {},
    },
  };
}
