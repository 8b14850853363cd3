import { type EmbedDefinition, namespaceOf, type Problem, problemAt } from '@forge/domain';
import { isWrite } from '../definitions/change';
import { severityOfFlaw } from '../definitions/flaws';
import type { Planning } from '../definitions/handlers';
import { visibleDefinition } from '../definitions/visibility';
import { runSql } from '../platform/sql';
import { capFaults, PRICED } from '../runs/planned-caps';

const isCapped = ({ limits }: EmbedDefinition): boolean => limits?.spendUsdPerDay !== undefined;

async function cappedEmbeds({ manager, ctx }: Planning): Promise<EmbedDefinition[]> {
  const rows = await runSql<{ document: EmbedDefinition }>(
    manager,
    `SELECT v.document FROM embeds e JOIN definitions d USING (id)
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.latest_version)
     WHERE ${visibleDefinition('d', ctx.actor)} AND d.deleted_at IS NULL AND e.revoked_at IS NULL`,
    [],
  );
  return rows.map(({ document }) => document).filter(isCapped);
}

/** An embed whose spend limit cannot be enforced turns every visitor away. This finds those that the changes make so. */
export async function unenforceableLimits(planning: Planning): Promise<Problem[]> {
  const writes = [...planning.changes].filter(([, { item }]) => isWrite(item));
  const written = writes.flatMap(([source, { item, definition }]) =>
    definition.kind === 'embed' ? { source, item, embed: definition } : [],
  );
  const causes = writes.filter(
    ([, { item }]) => item.action === 'update' && PRICED.includes(namespaceOf(item.kind)),
  );
  const others = (causes.length > 0 ? await cappedEmbeds(planning) : []).filter(
    ({ name }) => !written.some(({ embed }) => embed.name === name),
  );
  if (others.length === 0 && !written.some(({ embed }) => isCapped(embed))) return [];

  const { before, after } = await capFaults(planning);
  return [
    ...written.flatMap(({ source, item, embed }) => {
      const why = isCapped(embed) && after(embed.target);
      const message = `every visitor would be turned away, since this limit cannot be enforced: ${why} Or leave the limit out.`;
      const severity = severityOfFlaw(planning, item);
      return why ? problemAt(source, { severity, path: ['limits', 'spendUsdPerDay'], message }) : [];
    }),
    ...others.flatMap(({ name, target }) => {
      const why = !before(target) && after(target);
      const [source] = causes.find(([, { item }]) => item.name === target) ?? causes[0] ?? [];
      const message = `the embed ${name} would turn every visitor away, since its spend limit cannot be enforced: ${why}`;
      return why && source ? problemAt(source, { severity: 'warning', path: [], message }) : [];
    }),
  ];
}
