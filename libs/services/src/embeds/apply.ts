import { limitsOfEmbed, type Problem } from '@forge/domain';
import { newToken } from '../access/tokens';
import { errorAt } from '../definitions/checks';
import { findDefinition } from '../definitions/find';
import type { DefinitionHandler, Planning, Writing } from '../definitions/handlers';
import { runSql } from '../platform/sql';
import { ownershipFor } from '../triggers/run-as';
import type { Target } from '../triggers/trigger';
import { readEmbed, TODAY } from './embed';
import { unenforceableLimits } from './fit';

export function newEmbedKey(): string {
  return newToken('e').slice(0, 25);
}

async function revokedEmbeds({ manager, changes }: Planning): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [source, { row, item }] of changes) {
    if (
      row?.kind !== 'embed' ||
      item.action !== 'update' ||
      !(await readEmbed(manager, 'id', row.id))?.revokedAt
    )
      continue;
    problems.push(errorAt(source, [], 'this embed is revoked, and cannot be changed: create another'));
  }
  return problems;
}

/** A new spend limit holds for the day that has begun. */
async function syncEmbeds({ manager, ctx, writes }: Writing): Promise<void> {
  for (const { row, definition } of writes) {
    if (!row || definition.kind !== 'embed') continue;
    const target = (await findDefinition(ctx, 'runnable', definition.target, manager)) as Target;
    const { ownerId, ownerRole, behindIds } = await ownershipFor(manager, ctx.actor, definition, target);
    await runSql(
      manager,
      `INSERT INTO embeds (id, key, owner_id, owner_role, behind_ids) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (id) DO UPDATE SET owner_id = $3, owner_role = $4, behind_ids = $5`,
      [row.id, newEmbedKey(), ownerId, ownerRole, behindIds],
    );
    await runSql(
      manager,
      `UPDATE shared_caps SET cap_usd = $2 WHERE id = (SELECT shared_cap_id FROM embed_days WHERE embed_id = $1 AND day = ${TODAY})`,
      [row.id, limitsOfEmbed(definition).spendUsdPerDay],
    );
  }
}

export const embedDefinitions: DefinitionHandler = {
  check: async (planning) => [...(await revokedEmbeds(planning)), ...(await unenforceableLimits(planning))],
  guardsLiveUse: true,
  onWrite: (writing) => () => syncEmbeds(writing),
};
