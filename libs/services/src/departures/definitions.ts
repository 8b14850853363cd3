import { accountHandle } from '@forge/domain';
import { recordAudit } from '../audit/record';
import { labelOf, subjectOf } from '../definitions/find';
import { visibleDefinition } from '../definitions/visibility';
import { runSql } from '../platform/sql';
import { heirOfDefinitions, type Survey } from './departure';

/** Its conversations do not go with a private definition: they stay their person's. */
export const privateDefinitions: Survey = (departure) => {
  const { ctx, leaver, catalogue } = departure;
  const heir = heirOfDefinitions(departure) ?? null;
  const rows = catalogue.holders.filter(
    ({ authorId, visibility, targetId }) =>
      authorId === leaver.userId && visibility === 'private' && !targetId,
  );
  return Promise.resolve(
    rows.map((row) => ({
      kind: 'definition',
      id: row.id,
      name: labelOf(row),
      count: 1,
      heir,
      note: heir ? null : 'Only admins, and those that it is shared with, will see it.',
      async settle() {
        if (!heir) return;
        const { manager } = ctx.db;
        const sql = 'UPDATE definitions SET author_id = $2 WHERE $1 IN (id, target_id)';
        await runSql(manager, sql, [row.id, heir.userId]);
        const details = { from: leaver.name, to: heir.name };
        await recordAudit(manager, ctx.actor, {
          action: 'definition.handedOver',
          subject: subjectOf(row),
          details,
        });
      },
    })),
  );
};

/** Who approves, is told or signs a credential in is for a definition's editor to say, so these are only listed. */
export const mentions: Survey = async ({ ctx: { db, actor }, leaver }) => {
  const handle = leaver.isServiceAccount ? accountHandle(leaver.name) : leaver.email;
  const connected =
    'SELECT credential_id FROM credential_grants WHERE connected_by_id = $2 AND sealed IS NOT NULL';
  const rows = await runSql<{ id: string; kind: string; name: string; isConnected: boolean }>(
    db.manager,
    `SELECT d.id, d.kind, d.name, d.id IN (${connected}) AS "isConnected" FROM definitions d
     WHERE ${visibleDefinition('d', actor)} AND d.deleted_at IS NULL AND (d.id IN (${connected}) OR EXISTS (
       SELECT FROM definition_versions v WHERE v.definition_id = d.id
         AND v.version IN (d.latest_version, d.trusted_version) AND strpos(lower(v.document::text), $1) > 0))
     ORDER BY d.kind, d.name`,
    [JSON.stringify(handle ?? '\0'), leaver.userId],
  );
  return rows.map((row) => ({
    kind: 'mention',
    id: row.id,
    name: labelOf(row),
    count: 1,
    heir: null,
    note: row.isConnected
      ? `${leaver.name} connected it. If that was with their own account, it ends with that: connect it again.`
      : `It names ${handle}. Edit it to name someone else.`,
  }));
};
