import type { Pin } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { loadDocuments } from '../definitions/documents';
import { runSql } from '../platform/sql';
import type { RunFacts } from './plan';

interface ServerAccess {
  /** By the server's latest version. */
  allowsUntrusted: boolean;
  stillTrusted: boolean;
}

const STILL_TRUSTED = `NOT EXISTS (
  SELECT FROM runs r JOIN definition_versions v USING (definition_id, version) WHERE r.id = ANY($1) AND NOT v.trusted
  UNION ALL SELECT FROM definition_versions WHERE id = ANY($2) AND NOT trusted)`;

/** No admin has revoked the trust in the run's version, that of a run above it, or one of `vouchers`. */
export async function isStillTrusted(
  manager: EntityManager,
  run: RunFacts,
  vouchers: Pin[],
): Promise<boolean> {
  return (
    (
      await runSql(manager, `SELECT WHERE ${STILL_TRUSTED}`, [
        run.lineage,
        vouchers.map(({ versionId }) => versionId),
      ])
    ).length > 0
  );
}

/** The revocations that reach a run in flight. Undefined if the server has been deleted. */
export async function readServerAccess(
  manager: EntityManager,
  run: RunFacts,
  server: Pin,
  vouchers: Pin[],
): Promise<ServerAccess | undefined> {
  const [row] = await runSql<{ latestId: string; stillTrusted: boolean }>(
    manager,
    `SELECT latest.id AS "latestId", ${STILL_TRUSTED} AS "stillTrusted"
     FROM definitions d JOIN definition_versions latest ON (latest.definition_id, latest.version) = (d.id, d.latest_version)
     WHERE d.id = $3 AND d.deleted_at IS NULL`,
    [run.lineage, vouchers.map(({ versionId }) => versionId), server.definitionId],
  );
  if (!row) return undefined;
  const latest = (await loadDocuments(manager, [row.latestId])).get(row.latestId);
  return {
    stillTrusted: row.stillTrusted,
    allowsUntrusted: latest !== undefined && 'allowUntrusted' in latest && latest.allowUntrusted === true,
  };
}
