import { formatLimit, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { RunFacts } from '../journal/plan';
import type { RunTransaction } from '../journal/transaction';
import type { VisitKey } from '../journal/visits';
import { runSql } from '../platform/sql';
import { mediaTypeOfFile, safeFileName, unusedName } from './names';

export interface NewFile {
  name: string;
  /** Default: by its name. */
  mediaType?: string;
  content: Buffer;
  /** It takes the place of a file of that name. Otherwise it gets a name of its own. */
  replaces?: boolean;
}

/** Why these files cannot be kept, if they cannot. */
export async function whyNoRoom(tx: RunTransaction, files: NewFile[]): Promise<string | undefined> {
  if (files.some(({ content }) => content.length > LIMITS.runFileBytes)) {
    return `A file may be at most ${formatLimit(LIMITS.runFileBytes)}.`;
  }
  const [used] = await tx.query<{ count: number; bytes: number }>(
    'SELECT count(*)::int AS count, coalesce(sum(size), 0)::float8 AS bytes FROM run_files WHERE root_id = $1',
    [tx.tree.rootId],
  );
  const bytes = files.reduce((sum, { content }) => sum + content.length, used?.bytes ?? 0);
  if (bytes <= LIMITS.runFilesBytes && (used?.count ?? 0) + files.length <= LIMITS.filesPerRun)
    return undefined;
  return `A run keeps at most ${LIMITS.filesPerRun} files, and ${formatLimit(LIMITS.runFilesBytes)} in all.`;
}

/** Returns the names that they were given. A replaced file's row stays, for a retry from before that. */
export async function saveFiles(
  tx: RunTransaction,
  { runId, visit, item }: VisitKey,
  files: NewFile[],
): Promise<string[]> {
  const rows = await tx.query<{ name: string }>('SELECT name FROM run_files WHERE root_id = $1', [
    tx.tree.rootId,
  ]);
  const taken = new Set(rows.map(({ name }) => name));
  const names: string[] = [];
  for (const file of files) {
    const wanted = safeFileName(file.name, file.mediaType);
    const name = file.replaces ? wanted : unusedName(wanted, taken);
    await tx.query(
      `INSERT INTO run_files (run_id, root_id, visit, item, name, media_type, size, content, created_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, clock_timestamp())`,
      [
        runId,
        tx.tree.rootId,
        visit,
        item,
        name,
        mediaTypeOfFile(name, file.mediaType),
        file.content.length,
        file.content,
      ],
    );
    tx.emit(runId, { type: 'file', visit, item, name });
    taken.add(name);
    names.push(name);
  }
  return names;
}

/** For a step: the run's own file of that name, else the newest in the runs above, beside and under it. */
export async function findOwnFile(
  manager: EntityManager,
  run: RunFacts,
  name: string,
): Promise<{ mediaType: string; content: Buffer } | undefined> {
  const [file] = await runSql<{ mediaType: string; content: Buffer }>(
    manager,
    `SELECT media_type AS "mediaType", content FROM run_files WHERE root_id = $1 AND name = $2
     ORDER BY run_id = $3 DESC, created_at DESC LIMIT 1`,
    [run.rootId, safeFileName(name), run.id],
  );
  return file;
}

export async function ownFileNames(manager: EntityManager, run: RunFacts): Promise<string[]> {
  const sql = 'SELECT DISTINCT name FROM run_files WHERE root_id = $1 ORDER BY name';
  return (await runSql<{ name: string }>(manager, sql, [run.rootId])).map(({ name }) => name);
}
