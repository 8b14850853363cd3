import { ForgeError, hasRole, isTriggerKind } from '@forge/domain';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspaces';
import { recordAudit } from '../audit/record';
import { dispatch } from '../journal/outbox';
import { topics } from '../journal/topics';
import type { Context } from '../platform/platform';
import { dropTrigger } from '../triggers/apply';
import { kindRefusal } from './checks';
import { StoredDefinition } from './entities';
import { type DefinitionName, getDefinition, labelOf, subjectOf } from './find';
import { requireUnused } from './usage';

/** Runs that are under way go on, with the versions that they started with. */
export async function deleteDefinition(ctx: Context, input: DefinitionName): Promise<void> {
  const { actor } = ctx;
  requireRole(actor, 'builder');
  const posted = await changeWorkspace(ctx, async (manager) => {
    const row = await getDefinition(ctx, input, manager);
    const refusal = kindRefusal(actor, row.kind);
    if (refusal) throw new ForgeError('FORBIDDEN', `Nothing was deleted: ${refusal}.`);
    if (row.trustedVersion !== null && !isTriggerKind(row.kind) && !hasRole(actor.role, 'admin')) {
      throw new ForgeError(
        'FORBIDDEN',
        `${labelOf(row)} has a trusted version, so only an admin can delete it.`,
      );
    }
    await requireUnused(manager, actor, row, labelOf(row));
    const posted = await dropTrigger(manager, row);
    await manager.update(StoredDefinition, { id: row.id }, { deletedAt: new Date() });
    const details = { version: row.latestVersion };
    await recordAudit(manager, actor, { action: 'definition.deleted', subject: subjectOf(row), details });
    return posted;
  });
  for (const message of posted) dispatch(ctx, message);
  ctx.wakeups.notify(topics.triggers(actor.workspaceId));
}
