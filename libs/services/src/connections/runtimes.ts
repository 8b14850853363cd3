import { requireRole } from '../access/actors';
import { DefinitionVersion } from '../definitions/entities';
import { findDefinition } from '../definitions/find';
import type { Context } from '../platform/platform';
import { getRow } from '../platform/rows';
import { type Check, runCheck } from './checks';

/** Has a worker connect to it, or start its command, and ask what it is. No turn is started. */
export async function testRuntime(ctx: Context, name: string): Promise<Check> {
  requireRole(ctx.actor, 'admin');
  const { id: definitionId, latestVersion: version } = await findDefinition(ctx, 'runtime', name);
  const { id: versionId } = await getRow(ctx.db.manager, DefinitionVersion, { definitionId, version });
  return runCheck(ctx, { subject: definitionId, versionId });
}
