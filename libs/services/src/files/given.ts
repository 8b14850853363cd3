import { randomUUID } from 'node:crypto';
import { type FileValue, ForgeError, formatLimit, LIMITS, WHOLE_STEP } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { runSql } from '../platform/sql';
import { mediaTypeOfFile, safeFileName } from './names';

/** In `run_files`, in place of a visit's number: the run was given the file, or may open it as an earlier run's. */
export const GIVEN = 0;
export const KEPT = -1;

export interface FileContent {
  name: string;
  /** Default: by its name. */
  mediaType?: string;
  content: Buffer;
}

/** One that a step has made. */
export interface NewFile extends FileContent {
  /** It takes the place of a file of that name. Otherwise it gets a name of its own. */
  replaces?: boolean;
  /** Its value is the `body` of its step's output. */
  isBody?: boolean;
}

/** For a run that is starting. One without `content` is stored already, and whoever gives it has checked access. */
export interface GivenFile {
  value: FileValue;
  content?: Buffer;
  /** It is an earlier run's, and is not listed with this one. */
  isKept?: boolean;
}

export type IncomingFile = GivenFile & { content: Buffer };

export const FILE_TOO_LARGE = `A file may be at most ${formatLimit(LIMITS.runFileBytes)}.`;

/** Why one tree of runs cannot keep files of these sizes, if it cannot. */
export function whyTooMuch(sizes: number[]): string | undefined {
  if (sizes.some((size) => size > LIMITS.runFileBytes)) return FILE_TOO_LARGE;
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes <= LIMITS.runFilesBytes && sizes.length <= LIMITS.filesPerRun) return undefined;
  return `A run keeps at most ${LIMITS.filesPerRun} files, and ${formatLimit(LIMITS.runFilesBytes)} in all.`;
}

/** Makes the value of a file that has arrived. To store it, give it to `composeRun` among its `files`. */
export function incomingFile({ name: wanted, mediaType, content }: FileContent): IncomingFile {
  const name = safeFileName(wanted, mediaType);
  const type = mediaTypeOfFile(name, mediaType, content);
  return { value: { file: randomUUID(), name, mediaType: type, size: content.length }, content };
}

export async function insertFile(
  manager: EntityManager,
  workspaceId: string,
  { value, content }: IncomingFile,
): Promise<void> {
  await runSql(
    manager,
    `INSERT INTO files (id, workspace_id, name, media_type, size, content, created_at) VALUES ($1, $2, $3, $4, $5, $6, now())`,
    [value.file, workspaceId, value.name, value.mediaType, value.size, content],
  );
}

/** In the transaction that accepts the run. */
export async function giveFiles(
  manager: EntityManager,
  { id, rootId, workspaceId }: { id: string; rootId: string; workspaceId: string },
  given: GivenFile[],
): Promise<void> {
  const files = [...new Map(given.map((file) => [file.value.file, file])).values()];
  for (const { value, content } of files)
    if (content) await insertFile(manager, workspaceId, { value, content });
  // The lock keeps the sweep off an upload whose time is just up.
  const held = await runSql<{ id: string }>(
    manager,
    `INSERT INTO run_files (run_id, file_id, root_id, visit, item, created_at)
     SELECT $1, f.id, $2, wanted.visit, ${WHOLE_STEP}, now() + n * interval '1 microsecond'
     FROM unnest($4::uuid[], $5::int[]) WITH ORDINALITY wanted(id, visit, n)
     JOIN files f ON f.id = wanted.id AND f.workspace_id = $3
     FOR KEY SHARE OF f RETURNING file_id AS id`,
    [
      id,
      rootId,
      workspaceId,
      files.map(({ value }) => value.file),
      files.map(({ isKept }) => (isKept ? KEPT : GIVEN)),
    ],
  );
  const ids = new Set(held.map((row) => row.id));
  const gone = files.find(({ value }) => !ids.has(value.file));
  if (gone) throw new ForgeError('GONE', `The file ${gone.value.name} has been deleted. Add it again.`);
}

/** Those of `run.files`, and any that the run had from an earlier one. */
export function findGivenFiles(manager: EntityManager, runId: string): Promise<FileValue[]> {
  return runSql<FileValue>(
    manager,
    `SELECT ${VALUE_OF_F} FROM run_files h JOIN files f ON f.id = h.file_id
     WHERE h.run_id = $1 AND h.visit <= ${GIVEN} ORDER BY h.created_at`,
    [runId],
  );
}

/** SQL: the file `f` as a value. */
export const VALUE_OF_F = 'f.id AS file, f.name, f.media_type AS "mediaType", f.size';
