import { allStepsOf, type Definition, ForgeError, isRunnable, LIMITS, readMailDomain } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { lockWorkspace } from '../access/workspace-lock';
import { recordAudit } from '../audit/record';
import { type Check, runCheck } from '../connections/checks';
import { visibleDefinition } from '../definitions/visibility';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';

/** The subject of a check of the operator's mail server. */
export const MAIL_SERVER = 'mail-server';

export const NO_MAIL_SERVER = 'Forge has no mail server. The operator sets FORGE_SMTP_URL.';

/** Where a workspace's mail steps may send. At first, nowhere. */
export interface MailRules {
  domains: string[];
  allowUntrusted: boolean;
}

/** Only what is named changes, so two admins do not undo each other. */
interface MailRulesChange {
  allow?: string[] | null;
  disallow?: string[] | null;
  allowUntrusted?: boolean | null;
}

export async function readMailRules(manager: EntityManager, workspaceId: string): Promise<MailRules> {
  const sql = 'SELECT domains, allow_untrusted AS "allowUntrusted" FROM mail_rules WHERE workspace_id = $1';
  const [rules] = await runSql<MailRules>(manager, sql, [workspaceId]);
  return rules ?? { domains: [], allowUntrusted: false };
}

export function getMailRules({ db, actor }: Context): Promise<MailRules> {
  requireRole(actor, 'builder');
  return readMailRules(db.manager, actor.workspaceId);
}

function readDomains(entries: string[] | null | undefined, field: string): string[] {
  return (entries ?? []).map((entry) => {
    const domain = readMailDomain(entry);
    if (domain) return domain;
    const message = `${JSON.stringify(entry.slice(0, 100))} is not a domain. Write example.com, *.example.com, one address, or * for anyone.`;
    throw new ForgeError('BAD_INPUT', message, { field });
  });
}

export async function changeMailRules({ db, actor }: Context, change: MailRulesChange): Promise<MailRules> {
  requireRole(actor, 'admin');
  const [allow, disallow] = [
    readDomains(change.allow, 'allow'),
    new Set(readDomains(change.disallow, 'disallow')),
  ];
  return db.transaction(async (manager) => {
    const { id, name } = await lockWorkspace(manager, actor.workspaceId);
    const before = await readMailRules(manager, id);
    const domains = [...new Set([...before.domains, ...allow])].filter((each) => !disallow.has(each)).sort();
    const allowUntrusted = change.allowUntrusted ?? before.allowUntrusted;
    if (domains.length > LIMITS.mailDomains)
      throw new ForgeError('BAD_INPUT', `At most ${LIMITS.mailDomains} domains can be allowed.`, {
        field: 'allow',
      });
    if (domains.join() === before.domains.join() && allowUntrusted === before.allowUntrusted) return before;

    await runSql(
      manager,
      'INSERT INTO mail_rules VALUES ($1, $2, $3) ON CONFLICT (workspace_id) DO UPDATE SET domains = $2, allow_untrusted = $3',
      [id, domains, allowUntrusted],
    );
    await recordAudit(manager, actor, {
      action: 'workspace.mailRulesChanged',
      subject: { type: 'workspace', id, name },
      details: {
        allowed: domains.filter((each) => !before.domains.includes(each)),
        disallowed: before.domains.filter((each) => disallow.has(each)),
        allowUntrusted,
      },
    });
    return { domains, allowUntrusted };
  });
}

/** Has a worker connect to the mail server and sign in. Nothing is sent. */
export function testMailServer(ctx: Context): Promise<Check> {
  requireRole(ctx.actor, 'admin');
  return runCheck(ctx, { subject: MAIL_SERVER, versionId: null });
}

/** The agents and workflows that the actor can see and that can send mail, in their latest or their trusted version. */
export async function listMailSenders({ db, actor }: Context): Promise<Pick<Definition, 'kind' | 'name'>[]> {
  requireRole(actor, 'builder');
  const candidates = await runSql<{ document: Definition }>(
    db.manager,
    `SELECT v.document FROM definitions d
     JOIN definition_versions v ON v.definition_id = d.id AND v.version IN (d.latest_version, d.trusted_version)
     WHERE d.workspace_id = $1 AND d.namespace = 'runnable' AND d.deleted_at IS NULL AND ${visibleDefinition('d', actor)}
       AND strpos(v.document::text, '"mail"') > 0
     ORDER BY d.name`,
    [actor.workspaceId],
  );
  const senders = candidates
    .map(({ document }) => document)
    .filter(isRunnable)
    .filter((document) =>
      allStepsOf(document).some((step) => 'mail' in step || (step.undo && 'mail' in step.undo)),
    );
  return [...new Map(senders.map(({ kind, name }) => [name, { kind, name }])).values()];
}
