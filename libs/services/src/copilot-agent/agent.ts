import { type AgentDefinition, COPILOT, type CopilotSettings, LIMITS, type PinnedSet } from '@forge/domain';
import { StoredDefinition } from '../definitions/entities';
import { takeLock } from '../platform/locks';
import type { Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { runSql } from '../platform/sql';
import { pinDefinitions } from '../runs/pinning';
import { INSTRUCTIONS } from './instructions';

export const NO_SETTINGS: CopilotSettings = { model: null, servers: [], collections: [] };

function documentOf({ model, servers, collections }: CopilotSettings): AgentDefinition {
  return {
    kind: 'agent',
    name: COPILOT,
    title: 'Forge',
    instructions: INSTRUCTIONS,
    limits: { maxTurns: LIMITS.copilotTurns },
    ...(model && { model }),
    tools: servers.toSorted().map((server) => `${server}/*`),
    knowledge: collections.toSorted(),
  };
}

/**
 * Forge is an agent like any other to the interpreter, with a version for each choice of model and attachments, none
 * of them trusted. Its row is marked as deleted from the start, so that runs can be pinned to it, and nothing can list, name or change it.
 */
export async function pinCopilot(
  ctx: Context,
  settings: CopilotSettings,
): Promise<{ row: StoredDefinition; pinned: PinnedSet }> {
  const { workspaceId: id, userId } = ctx.actor;
  const document = JSON.stringify(documentOf(settings));
  const { row, version } = await ctx.db.transaction(async (manager) => {
    await takeLock(manager, `copilot:${id}`);
    await runSql(
      manager,
      `INSERT INTO definitions (id, workspace_id, kind, namespace, name, title, author_id, latest_version, deleted_at)
       VALUES ($1, $1, 'agent', 'runnable', $2, 'Forge', $3, 1, now()) ON CONFLICT DO NOTHING`,
      [id, COPILOT, userId],
    );
    const [found] = await runSql<{ version: number }>(
      manager,
      `WITH known AS (SELECT version FROM definition_versions WHERE definition_id = $1 AND document::text = $2),
         added AS (
           INSERT INTO definition_versions (definition_id, version, document, trusted, author_id)
           SELECT $1, (SELECT count(*) + 1 FROM definition_versions WHERE definition_id = $1), $2::json, false, $3
           WHERE NOT EXISTS (SELECT FROM known) RETURNING version)
       TABLE known UNION ALL TABLE added`,
      [id, document, userId],
    );
    return { row: await getRow(manager, StoredDefinition, { id }), version: found?.version };
  });
  return { row, pinned: await pinDefinitions(ctx, row, version) };
}
