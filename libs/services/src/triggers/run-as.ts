import {
  accountHandle,
  type Definition,
  ForgeError,
  hasRole,
  type Problem,
  problemAt,
  type Role,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findActor, peopleBehind } from '../access/actors';
import { ServiceAccount } from '../access/entities';
import { getServiceAccount, noSuchAccount } from '../access/service-accounts';
import { isWrite } from '../definitions/change';
import { errorAt } from '../definitions/checks';
import type { DefinitionHandler, Planning } from '../definitions/handlers';
import { reachOf } from '../definitions/reach';
import { whyNotStarter } from '../definitions/starters';
import { canSeeDefinition } from '../definitions/visibility';
import type { Actor } from '../platform/platform';
import { runSql } from '../platform/sql';
import type { Owned, Target } from './trigger';

/** Whom a trigger or an embed runs as. */
interface Ownership {
  ownerId: string;
  /** The role of whoever set it up. */
  ownerRole: Role;
  behindIds: string[];
}

/** Whoever creates, changes or resumes a trigger or an embed becomes its owner, unless it has `runAs`. */
export async function ownershipFor(
  manager: EntityManager,
  actor: Actor,
  { kind, runAs }: { kind: Owned['kind']; runAs?: string },
  target: Target,
): Promise<Ownership> {
  if (runAs === undefined) {
    requireMayOwn(actor, kind, target);
    return { ownerId: actor.userId, ownerRole: actor.role, behindIds: actor.behindIds ?? [] };
  }
  const refusal = whyNotRunAs(actor, kind, runAs);
  if (refusal)
    throw new ForgeError('FORBIDDEN', `Nothing was changed: ${refusal}.`, { requiredRole: 'admin' });
  const { id: userId, workspaceId, role } = await getServiceAccount(manager, actor.workspaceId, runAs);
  const who = `This ${kind} would run as ${runAs}`;
  if (!hasRole(role, 'member'))
    throw new ForgeError('FORBIDDEN', `${who}, which is a ${role} and cannot run anything.`);
  const account = await findActor(manager, workspaceId, userId);
  if (!account || !canSeeDefinition({ ...account, role: 'member' }, target)) {
    const message = `${who}, and ${target.name} is not shared with that. Add ${accountHandle(runAs)} to its "sharedWith".`;
    throw new ForgeError('FORBIDDEN', message);
  }
  requireStarter(account, who, target);
  requireMayExpose(actor, kind, target);
  return { ownerId: userId, ownerRole: actor.role, behindIds: peopleBehind(actor) };
}

export function requireMayOwn(actor: Actor, kind: Owned['kind'], target: Target): void {
  if (!canSeeDefinition({ ...actor, role: 'member' }, target)) {
    const message = `This ${kind} would run as you at member level, and ${target.name} is not shared with you. Add yourself to its "sharedWith".`;
    throw new ForgeError('FORBIDDEN', message);
  }
  requireStarter(actor, `This ${kind} would run as you`, target);
  requireMayExpose(actor, kind, target);
}

function requireStarter(owner: Actor, who: string, target: Target): void {
  const refusal = whyNotStarter(owner, target);
  if (refusal) throw new ForgeError('FORBIDDEN', `${who}. ${refusal}`);
}

function requireMayExpose(actor: Actor, kind: Owned['kind'], target: Target): void {
  if (kind === 'schedule' || target.trustedVersion === null || hasRole(actor.role, 'admin')) return;
  const message = `${target.name} is trusted, so only an admin can expose it through ${kind === 'embed' ? 'an' : 'a'} ${kind}.`;
  throw new ForgeError('FORBIDDEN', message, { requiredRole: 'admin' });
}

/** An account may be able to start what the actor cannot. An admin could give themselves as much. */
function whyNotRunAs(actor: Actor, kind: string, account: string): string | undefined {
  const isItself = actor.isServiceAccount && !actor.inheritedFrom && !actor.agent && actor.name === account;
  if (hasRole(actor.role, 'admin') || isItself) return undefined;
  return `only an admin can set up, change or resume ${kind === 'embed' ? 'an' : 'a'} ${kind} that runs as the service account ${account}`;
}

function runAsOf(definition: Definition): string | undefined {
  return 'runAs' in definition ? definition.runAs : undefined;
}

async function unknownAccounts({ manager, ctx, changes }: Planning): Promise<Problem[]> {
  const naming = [...changes].filter(([, { definition }]) => runAsOf(definition) !== undefined);
  if (naming.length === 0) return [];
  const accounts = await manager.findBy(ServiceAccount, { workspaceId: ctx.actor.workspaceId });
  return naming.flatMap(([source, { definition, item }]) => {
    const runAs = runAsOf(definition) ?? '';
    if (accounts.some(({ name }) => name === runAs)) return [];
    const message = `there is ${noSuchAccount(runAs, accounts).replace(/\.$/, '')}`;
    return problemAt(source, { severity: isWrite(item) ? 'error' : 'warning', path: ['runAs'], message });
  });
}

function forbiddenAccounts({ ctx, changes }: Planning): Problem[] {
  return [...changes].flatMap(([source, { definition, item }]) => {
    const runAs = isWrite(item) ? runAsOf(definition) : undefined;
    const refusal = runAs && whyNotRunAs(ctx.actor, item.kind, runAs);
    return refusal ? errorAt(source, ['runAs'], refusal) : [];
  });
}

/**
 * Whoever changes what a service account runs acts as that account. A change to something trusted is harmless,
 * as runs keep the trusted version until an admin has looked.
 */
async function changesUnderAccounts({
  manager,
  ctx: { actor },
  catalogue,
  changes,
}: Planning): Promise<Problem[]> {
  const live = [...changes].filter(
    ([, { row, item }]) =>
      item.action === 'update' &&
      row?.trustedVersion === null &&
      ['runnable', 'skill'].includes(row.namespace),
  );
  if (hasRole(actor.role, 'admin') || live.length === 0) return [];
  const targets = await runSql<{ id: string; account: string }>(
    manager,
    `SELECT DISTINCT d.target_id AS id, a.name AS account
     FROM (SELECT id, owner_id, behind_ids FROM triggers
       UNION ALL SELECT id, owner_id, behind_ids FROM embeds WHERE revoked_at IS NULL) t
     JOIN service_accounts a ON a.id = t.owner_id JOIN definitions d ON d.id = t.id AND d.deleted_at IS NULL
     WHERE a.workspace_id = $1 AND NOT (a.id = $2 AND ($3::uuid IS NULL OR $3 = ANY(t.behind_ids)))`,
    [actor.workspaceId, actor.userId, actor.inheritedFrom],
  );
  const runBy = new Map<string | undefined, string>();
  for (const { id, account } of targets) {
    const target = catalogue.rows.find((row) => row.id === id);
    for (const row of target ? await reachOf(manager, catalogue, target) : []) runBy.set(row.id, account);
  }
  return live.flatMap(([source, { row, item }]) => {
    const account = runBy.get(row?.id);
    const message = `the service account ${account} runs ${item.name}, so only an admin can change it. Once an admin has trusted it, you can save changes for their review`;
    return account ? errorAt(source, [], message) : [];
  });
}

export const accountDefinitions: DefinitionHandler = {
  check: unknownAccounts,
  refuse: async (planning) => [...forbiddenAccounts(planning), ...(await changesUnderAccounts(planning))],
};
