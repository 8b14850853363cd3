import {
  ACCOUNT_NAME,
  ACCOUNT_NAME_HINT,
  ACCOUNT_ROLES,
  accountHandle,
  accountNameOf,
  didYouMean,
  ForgeError,
  type Role,
} from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { type AuditEvent, recordAudit } from '../audit/record';
import { containing, withoutNul } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { requireRole } from './actors';
import { ApiKey, ServiceAccount, User } from './entities';
import { memberEmails, requireManages } from './members';
import { changeWorkspace } from './workspace-lock';

interface AccountInput {
  name: string;
  role: Role;
}

/** Everyone sees them, as everyone sees the members. */
export function listServiceAccounts(
  { db, actor }: Context,
  input: PageRequest & { search?: string | null },
): Promise<Page<ServiceAccount>> {
  const query = db.manager.createQueryBuilder(ServiceAccount, 'a').where({ workspaceId: actor.workspaceId });
  if (input.search) query.andWhere('a.name ILIKE :search', { search: containing(input.search) });
  return paginate(query, input);
}

export async function createServiceAccount(ctx: Context, input: AccountInput): Promise<ServiceAccount> {
  const { workspaceId } = ctx.actor;
  const role = requireGivable(ctx, input.role);
  const name = accountNameOf(input.name);
  if (!ACCOUNT_NAME.test(name))
    throw new ForgeError('BAD_INPUT', `For the name, ${ACCOUNT_NAME_HINT}.`, { field: 'name' });
  return changeWorkspace(ctx, async (manager) => {
    if (await manager.existsBy(ServiceAccount, { workspaceId, name }))
      throw new ForgeError('CONFLICT', `There is already a service account named ${name}.`, {
        field: 'name',
      });
    const { id } = await manager.save(manager.create(User, { name, isServiceAccount: true }));
    const account = await manager.save(manager.create(ServiceAccount, { id, workspaceId, name, role }));
    await recordAudit(manager, ctx.actor, accountEvent('created', account, { role }));
    return account;
  });
}

export async function setServiceAccountRole(ctx: Context, input: AccountInput): Promise<ServiceAccount> {
  const role = requireGivable(ctx, input.role);
  const changed = await changeWorkspace(ctx, async (manager) => {
    const account = await getServiceAccount(manager, ctx.actor.workspaceId, input.name);
    requireManages(ctx.actor, account.role);
    if (account.role === role) return account;
    await manager.update(ServiceAccount, { id: account.id }, { role });
    const details = { from: account.role, to: role };
    await recordAudit(manager, ctx.actor, accountEvent('roleChanged', account, details));
    return { ...account, role };
  });
  ctx.wakeups.notify(topics.access(changed.id));
  return changed;
}

/** Its user stays, as the actor of its runs. */
export async function dropServiceAccount(
  manager: EntityManager,
  actor: Actor,
  account: ServiceAccount,
): Promise<void> {
  const { id, workspaceId, role } = account;
  await manager.delete(ServiceAccount, { id });
  await manager.update(ApiKey, { workspaceId, userId: id, revokedAt: IsNull() }, { revokedAt: new Date() });
  await recordAudit(manager, actor, accountEvent('deleted', account, { role }));
}

function requireGivable({ actor }: Context, role: Role): Role {
  requireRole(actor, 'admin');
  if (!ACCOUNT_ROLES.includes(role))
    throw new ForgeError('BAD_INPUT', 'A service account can be an admin at most.', { field: 'role' });
  requireManages(actor, role);
  return role;
}

export async function getServiceAccount(
  manager: EntityManager,
  workspaceId: string,
  typed: string,
  field?: string,
): Promise<ServiceAccount> {
  const accounts = await manager.findBy(ServiceAccount, { workspaceId });
  const name = withoutNul(accountNameOf(typed.slice(0, 100)));
  const found = accounts.find((account) => account.name === name);
  if (found) return found;
  throw new ForgeError('NOT_FOUND', `There is ${noSuchAccount(name, accounts)}`, field ? { field } : {});
}

export function noSuchAccount(name: string, accounts: ServiceAccount[]): string {
  const names = accounts.map((account) => account.name);
  return `no service account named "${name}"${didYouMean(name, names) || '.'}`;
}

/** The user ids of all whom a definition can name: members by email, and service accounts as `account:NAME`. */
export async function actorHandles(
  manager: EntityManager,
  workspaceId: string,
): Promise<Map<string, string>> {
  const handles = await memberEmails(manager, workspaceId);
  for (const { id, name } of await manager.findBy(ServiceAccount, { workspaceId }))
    handles.set(accountHandle(name), id);
  return handles;
}

function accountEvent(action: string, { id, name }: ServiceAccount, details: object): AuditEvent {
  return { action: `serviceAccount.${action}`, subject: { type: 'serviceAccount', id, name }, details };
}
