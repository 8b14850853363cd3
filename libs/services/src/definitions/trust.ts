import { ForgeError, KIND_RULES } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspace-lock';
import { recordAudit } from '../audit/record';
import type { Actor, Context } from '../platform/platform';
import { findRows } from '../platform/rows';
import { changeDefinitions } from './changing';
import { DefinitionVersion, type StoredDefinition } from './entities';
import { type DefinitionName, getDefinition, labelOf, noSuchVersion, subjectOf } from './find';
import { membersOf, revisionOf } from './plugin-members';

interface TrustInput extends DefinitionName {
  version?: number | null;
  /** A plugin's, as it was reviewed. */
  revision?: string | null;
}

/** Marks the version that the admin has reviewed; by default, the latest. A plugin's members are marked with it. */
export async function trustDefinition(ctx: Context, input: TrustInput): Promise<StoredDefinition> {
  requireRole(ctx.actor, 'admin');
  const { marked } = await changeDefinitions(ctx, async (manager) => {
    const row = await getDefinition(ctx, input, manager);
    const version = input.version ?? row.latestVersion;
    const [found] = await findRows(manager, DefinitionVersion, { definitionId: row.id, version });
    if (!found) throw noSuchVersion(row);
    if (found.draft)
      throw new ForgeError('BAD_INPUT', `Version ${version} is a draft. Publish it, which trusts it too.`);
    const members = await membersOf(manager, row);
    if (members.length > 0 && version !== row.latestVersion)
      throw new ForgeError(
        'BAD_INPUT',
        'A plugin is trusted as it is now, with its members. For an earlier version of one, trust that member.',
      );
    if (input.revision && input.revision !== revisionOf([row, ...members]))
      throw new ForgeError(
        'CONFLICT',
        `${labelOf(row)} has changed since you reviewed it. Look at it again.`,
      );
    for (const member of members) await markTrusted(manager, ctx.actor, member, member.latestVersion);
    return { marked: await markTrusted(manager, ctx.actor, row, version), posted: [] };
  });
  return marked;
}

/** Takes the mark off every version, so that nothing falls back to an older one. A plugin's members lose it too. */
export async function revokeTrust(ctx: Context, input: DefinitionName): Promise<StoredDefinition> {
  requireRole(ctx.actor, 'admin');
  return changeWorkspace(ctx, async (manager) => {
    const row = await getDefinition(ctx, input, manager);
    if (KIND_RULES[row.kind].connection)
      throw new ForgeError('BAD_INPUT', `${labelOf(row)} is always trusted. Change or delete it instead.`);
    for (const member of await membersOf(manager, row)) await unmark(manager, ctx.actor, member);
    return unmark(manager, ctx.actor, row);
  });
}

export async function markTrusted(
  manager: EntityManager,
  actor: Actor,
  row: StoredDefinition,
  version: number,
): Promise<StoredDefinition> {
  const untrusted = { definitionId: row.id, version, trusted: false };
  if (!(await manager.update(DefinitionVersion, untrusted, { trusted: true })).affected) return row;
  await recordAudit(manager, actor, {
    action: 'definition.trusted',
    subject: subjectOf(row),
    details: { version },
  });
  row.trustedVersion = Math.max(version, row.trustedVersion ?? 0);
  return manager.save(row);
}

async function unmark(
  manager: EntityManager,
  actor: Actor,
  row: StoredDefinition,
): Promise<StoredDefinition> {
  if (row.trustedVersion === null) return row;
  await manager.update(DefinitionVersion, { definitionId: row.id, trusted: true }, { trusted: false });
  const details = { version: row.trustedVersion };
  await recordAudit(manager, actor, { action: 'definition.trustRevoked', subject: subjectOf(row), details });
  row.trustedVersion = null;
  return manager.save(row);
}
