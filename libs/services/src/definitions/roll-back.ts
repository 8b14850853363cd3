import { diffDefinitions, ForgeError, hasRole, sameDefinition } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { applyWithin } from './apply';
import { keyOf } from './catalogue';
import { changeDefinitions } from './changing';
import type { DefinitionVersion, StoredDefinition } from './entities';
import { readStored } from './files';
import { type DefinitionName, labelOf } from './find';
import { candidateOf, getDraftable, type Published } from './publish';

interface RollBackInput extends DefinitionName {
  /** Default: the one that was live before the latest. */
  to?: number | null;
  /** CONFLICT unless this is still the latest, so that two people do not go back two steps. */
  from?: number | null;
}

interface RollBackPlan {
  row: StoredDefinition;
  from: number;
  to: DefinitionVersion;
  diff: string;
}

/** After a roll-back, the one before what that restored, so that a second does not bring the faulty version back. */
async function previousOf(
  manager: EntityManager,
  row: StoredDefinition,
  latest: DefinitionVersion,
): Promise<number> {
  const [found] = await runSql<{ version: number }>(
    manager,
    `WITH RECURSIVE copied AS (
       SELECT $2::int AS version UNION ALL
       SELECT v.restores FROM definition_versions v JOIN copied USING (version) WHERE v.definition_id = $1 AND v.restores IS NOT NULL)
     SELECT version FROM definition_versions
     WHERE definition_id = $1 AND version < (SELECT min(version) FROM copied) AND NOT draft AND (trusted OR NOT $3)
     ORDER BY version DESC LIMIT 1`,
    [row.id, latest.version, row.trustedVersion !== null],
  );
  if (found) return found.version;
  const trusted = row.trustedVersion === null ? '' : ' trusted';
  throw new ForgeError('BAD_INPUT', `${labelOf(row)} has no earlier${trusted} version to go back to.`);
}

function requireMayRollBack({ role, agent }: Actor, row: StoredDefinition): void {
  if (row.trustedVersion === null || (hasRole(role, 'admin') && !agent)) return;
  const advice = 'You can save an earlier version as a draft, and ask an admin to publish it.';
  throw new ForgeError(
    'FORBIDDEN',
    `${labelOf(row)} has a trusted version, so only an admin can roll it back. ${advice}`,
  );
}

/** What rolling back would do. It throws what that would throw about the versions and the actor. */
export async function planRollBack(
  ctx: Context,
  input: RollBackInput,
  manager: EntityManager = ctx.db.manager,
): Promise<RollBackPlan> {
  const row = await getDraftable(ctx, input, manager);
  const [label, from] = [labelOf(row), row.latestVersion];
  requireMayRollBack(ctx.actor, row);
  if (from === 0) throw new ForgeError('BAD_INPUT', `${label} has never been published.`);
  if (typeof input.from === 'number' && input.from !== from)
    throw new ForgeError(
      'CONFLICT',
      `Nothing was rolled back: ${label} is now at version ${from}, not ${input.from}.`,
    );
  const { version: latest } = await candidateOf(manager, row, from);
  const { version: to } = await candidateOf(
    manager,
    row,
    input.to ?? (await previousOf(manager, row, latest)),
  );
  if (to.draft || (row.trustedVersion !== null && !to.trusted)) {
    const message = `Version ${to.version} of ${label} was never ${to.draft ? 'published' : 'trusted'}. Save it as a draft, and publish that.`;
    throw new ForgeError('BAD_INPUT', message, { field: 'to' });
  }
  if (
    typeof input.to === 'number' &&
    sameDefinition(latest.document, to.document) &&
    latest.trusted === to.trusted
  )
    throw new ForgeError('BAD_INPUT', `${label} is already as it was at version ${to.version}.`, {
      field: 'to',
    });
  return { row, from, to, diff: diffDefinitions(latest.document, to.document) };
}

/** Publishes a copy of an earlier version, with the trust that it has. An open draft is kept, and is then outdated. */
export function rollBack(ctx: Context, input: RollBackInput): Promise<Published & { restored: number }> {
  return changeDefinitions(ctx, async (manager) => {
    const { row, to } = await planRollBack(ctx, input, manager);
    const origins = new Map([
      [keyOf(row), { via: 'rollBack' as const, version: to.version, trusted: to.trusted }],
    ]);
    const { plan, posted } = await applyWithin(manager, ctx, readStored([to.document]), { origins }, 'apply');
    return {
      items: [await getDraftable(ctx, input, manager)],
      problems: plan.problems,
      restored: to.version,
      posted,
    };
  });
}
