import type { Pin } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { loadDocuments, type RunFacts } from './plan';
import { queryRows } from './rows';

export interface ServerAccess {
  /** By the server's latest version. */
  allowsUntrusted: boolean;
  /** No admin has revoked the trust in the run's version, its agent's, or that of a run above it. */
  stillTrusted: boolean;
}

/** The revocations that reach a run in flight. Undefined if the server has been deleted. */
export async function readServerAccess(
  manager: EntityManager,
  run: RunFacts,
  server: Pin,
  agent: Pin | undefined,
): Promise<ServerAccess | undefined> {
  const [row] = await queryRows<{ latestId: string; stillTrusted: boolean }>(
    manager,
    `SELECT latest.id AS "latestId", NOT EXISTS (
         SELECT FROM runs r JOIN definition_versions v USING (definition_id, version)
         WHERE r.id = ANY($2) AND NOT v.trusted
         UNION ALL SELECT FROM definition_versions WHERE id = $3 AND NOT trusted) AS "stillTrusted"
     FROM definitions d JOIN definition_versions latest ON (latest.definition_id, latest.version) = (d.id, d.latest_version)
     WHERE d.id = $1 AND d.deleted_at IS NULL`,
    [server.definitionId, run.lineage, agent?.versionId],
  );
  if (!row) return undefined;
  const latest = (await loadDocuments(manager, [row.latestId])).get(row.latestId);
  return {
    stillTrusted: row.stillTrusted,
    allowsUntrusted: latest?.kind === 'mcpServer' && latest.allowUntrusted === true,
  };
}
