import { ForgeError } from '@forge/domain';
import type { Client } from 'pg';
import type { DataSource } from 'typeorm';
import { runSql } from './sql';

const DISK_FULL = '53100';
const READ_ONLY = '25006';
const REMEMBERED_MS = 10_000;

const CAUSES = {
  [DISK_FULL]:
    "The database's disk is full, so nothing can be saved. Forge goes on by itself once there is room.",
  [READ_ONLY]: 'The database is read-only, so nothing can be saved. It may be a standby, or out of storage.',
};

let lastFullAt = -Infinity;

function causeOf(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined;
  return code === DISK_FULL || code === READ_ONLY ? CAUSES[code] : undefined;
}

/** For a caller: the cause if Postgres could not write, and any other error as it is. */
export function explainStorage(error: unknown): unknown {
  const cause = causeOf(error);
  return cause ? new ForgeError('UNAVAILABLE', cause) : error;
}

/** Temporary files may have a disk of their own, so a write that was refused counts too. */
export function noticeFullDisk(client: Client): void {
  client.connection.on('errorMessage', ({ code }: { code?: string }) => {
    if (code === DISK_FULL) lastFullAt = performance.now();
  });
}

/** A row can still fit into a page on a full disk. So this has Postgres spill 140 kB into a temporary file. */
export async function whyNotWritable(db: DataSource): Promise<string | undefined> {
  if (performance.now() - lastFullAt < REMEMBERED_MS) return CAUSES[DISK_FULL];
  try {
    await runSql(db.manager, `SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 10000)`);
    const readOnly = await runSql(
      db.manager,
      `SELECT WHERE current_setting('transaction_read_only')::boolean`,
    );
    return readOnly.length > 0 ? CAUSES[READ_ONLY] : undefined;
  } catch (error) {
    return causeOf(error);
  }
}
