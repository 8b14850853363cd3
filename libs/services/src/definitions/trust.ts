import { ForgeError, KIND_RULES } from '@forge/domain';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspaces';
import { recordAudit } from '../audit/record';
import type { Context } from '../platform/platform';
import { DefinitionVersion, type StoredDefinition } from './entities';
import { type DefinitionName, getDefinition, labelOf, subjectOf } from './find';

/** Marks the version that the admin has reviewed; by default, the latest. */
export async function trustDefinition(
  ctx: Context,
  input: DefinitionName & { version?: number | null },
): Promise<StoredDefinition> {
  requireRole(ctx.actor, 'admin');
  return changeWorkspace(ctx, async (manager) => {
    const row = await getDefinition(ctx, input, manager);
    const version = input.version ?? row.latestVersion;
    if (version < 1 || version > row.latestVersion) {
      throw new ForgeError('NOT_FOUND', `${labelOf(row)} has versions 1 to ${row.latestVersion}.`);
    }
    const untrusted = { definitionId: row.id, version, trusted: false };
    if (!(await manager.update(DefinitionVersion, untrusted, { trusted: true })).affected) return row;
    await recordAudit(manager, ctx.actor, {
      action: 'definition.trusted',
      subject: subjectOf(row),
      details: { version },
    });
    row.trustedVersion = Math.max(version, row.trustedVersion ?? 0);
    return manager.save(row);
  });
}

/** Takes the mark off every version, so that nothing falls back to an older one. */
export async function revokeTrust(ctx: Context, input: DefinitionName): Promise<StoredDefinition> {
  requireRole(ctx.actor, 'admin');
  return changeWorkspace(ctx, async (manager) => {
    const row = await getDefinition(ctx, input, manager);
    if (KIND_RULES[row.kind].connection) {
      throw new ForgeError('BAD_INPUT', `${labelOf(row)} is always trusted. Change or delete it instead.`);
    }
    if (row.trustedVersion === null) return row;
    await manager.update(DefinitionVersion, { definitionId: row.id, trusted: true }, { trusted: false });
    const details = { version: row.trustedVersion };
    await recordAudit(manager, ctx.actor, {
      action: 'definition.trustRevoked',
      subject: subjectOf(row),
      details,
    });
    row.trustedVersion = null;
    return manager.save(row);
  });
}
