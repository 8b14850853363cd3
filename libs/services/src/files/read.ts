import { isId, notFound, requireId } from '../platform/input';
import type { Context, Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { fromPlaces, type Place, queryPlaces } from '../runs/columns';
import { visibleRun } from '../runs/find';

export interface RunFile {
  id: string;
  runId: string;
  visit: number;
  name: string;
  mediaType: string;
  size: number;
  createdAt: Date;
}

/** A file that a block or a branch made is its owner's. */
const columnsOf = (maker: string): string => `f.id, coalesce(${maker}.owner_id, f.run_id) AS "runId", f.visit,
  f.name, f.media_type AS "mediaType", f.size, f.created_at AS "createdAt"`;

/** The files of each run and of the runs under it that the actor can see, oldest first. */
export async function listFiles(ctx: Context, runs: readonly Place[]): Promise<RunFile[][]> {
  const sql = `
    SELECT p.n, latest.* FROM ${fromPlaces(ctx)}, LATERAL (
      SELECT DISTINCT ON ("runId", f.name) ${columnsOf('maker')} FROM run_files f JOIN runs maker ON maker.id = f.run_id
      WHERE f.root_id = r.root_id AND r.id = ANY(maker.lineage) AND ${visibleRun('maker', ctx.actor)}
      ORDER BY "runId", f.name, f.created_at DESC) latest
    ORDER BY "createdAt", name`;
  return queryPlaces(ctx, runs, sql);
}

export async function getFile({ db, actor }: Context, id: string): Promise<RunFile & { content: Buffer }> {
  const [file] = await runSql<RunFile & { content: Buffer }>(
    db.manager,
    `SELECT ${columnsOf('r')}, f.content FROM run_files f JOIN runs r ON r.id = f.run_id
     WHERE f.id = $1 AND ${visibleRun('r', actor)}`,
    [requireId(id, 'file')],
  );
  if (!file) throw notFound('file');
  return file;
}

/** A link or an image cannot name its workspace in a header, so the file says in which to authenticate. */
export async function workspaceOfFile({ db }: Platform, id: string): Promise<string | undefined> {
  const sql = 'SELECT r.workspace_id AS id FROM run_files f JOIN runs r ON r.id = f.run_id WHERE f.id = $1';
  return isId(id) ? (await runSql<{ id: string }>(db.manager, sql, [id]))[0]?.id : undefined;
}
