import { ForgeError, hasRole } from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import type { Posted } from '../platform/outbox';
import type { Actor, Context } from '../platform/platform';
import { changeDefinitions } from './changing';
import { kindRefusal } from './checks';
import { StoredDefinition } from './entities';
import { type DefinitionName, getDefinition, labelOf, subjectOf } from './find';
import { announceGroupChange } from './groups';
import { definitionHandlers } from './handlers';
import { requireUnused } from './usage';

/** Runs that are under way go on, with the versions that they started with. */
export async function deleteDefinition(ctx: Context, input: DefinitionName): Promise<void> {
  const { actor } = ctx;
  requireRole(actor, 'builder');
  await changeDefinitions(ctx, async (manager) => ({
    posted: await deleteWithin(manager, actor, [
      await getDefinition(ctx, { ...input, drafts: true }, manager),
    ]),
  }));
  if (input.kind) await announceGroupChange(ctx, [{ kind: input.kind }]);
}

/** For a caller who holds the workspace's lock. They may refer to each other, and nothing else may to them. */
export async function deleteWithin(
  manager: EntityManager,
  actor: Actor,
  rows: StoredDefinition[],
): Promise<Posted[]> {
  const posted: Posted[] = [];
  for (const row of rows) requireMayDelete(actor, row);
  await manager.update(StoredDefinition, { id: In(rows.map(({ id }) => id)) }, { deletedAt: new Date() });
  for (const row of rows) {
    await requireUnused(manager, actor, row, labelOf(row));
    for (const handler of definitionHandlers.get())
      posted.push(...((await handler.onDelete?.(manager, row, actor)) ?? []));
    const details = { version: row.latestVersion };
    await recordAudit(manager, actor, { action: 'definition.deleted', subject: subjectOf(row), details });
  }
  return posted;
}

function requireMayDelete(actor: Actor, row: StoredDefinition): void {
  const refusal = kindRefusal(actor, row.kind);
  if (refusal) throw new ForgeError('FORBIDDEN', `Nothing was deleted: ${refusal}.`);
  if (row.trustedVersion !== null && row.targetId === null && !hasRole(actor.role, 'admin'))
    throw new ForgeError(
      'FORBIDDEN',
      `${labelOf(row)} has a trusted version, so only an admin can delete it.`,
    );
}
