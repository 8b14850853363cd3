import { ForgeError, hasRole, lowerRole, type Role } from '@forge/domain';
import { type EntityManager, type FindOptionsWhere, IsNull } from 'typeorm';
import { findActor, limitedKey, requireRole } from '../access/actors';
import { ApiKey } from '../access/entities';
import { requireManages } from '../access/members';
import { getServiceAccount } from '../access/service-accounts';
import { hashToken, newToken } from '../access/tokens';
import { changeWorkspace } from '../access/workspace-lock';
import { type AuditEvent, recordAudit } from '../audit/record';
import { getDefinition } from '../definitions/find';
import { notFound, requireId, requireLine } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { lifeOf, limitOf } from './key-limits';

interface IssuedKey {
  apiKey: ApiKey;
  /** Shown once. */
  key: string;
}

interface KeyInput {
  label: string;
  role: Role;
  /** The name of the agent to tie it to. */
  agent?: string | null;
  /** The service account that it acts as, in place of its maker. */
  account?: string | null;
  /** A duration, such as 30d. */
  expiresIn?: string | null;
  /** The names of the only agents and workflows that it can start and read. */
  only?: string[] | null;
}

type KeyTerms = Pick<ApiKey, 'label' | 'role'> & Partial<ApiKey>;

export function listApiKeys(ctx: Context, page: PageRequest): Promise<Page<ApiKey>> {
  return paginate(ctx.db.manager.createQueryBuilder(ApiKey, 'k').where(visibleKeys(ctx.actor)), page);
}

export async function createApiKey(ctx: Context, input: KeyInput): Promise<IssuedKey> {
  requirePerson(ctx.actor);
  requireRole(ctx.actor, input.role);
  const label = requireLine(input.label, 'label');
  const agentId = typeof input.agent === 'string' ? await agentToTie(ctx, input.agent, input.role) : null;
  if (agentId && input.only) {
    const message =
      'A key is tied to an agent, which works on issues, or limited to workflows, but not both.';
    throw new ForgeError('BAD_INPUT', message, { field: 'only' });
  }
  return changeWorkspace(ctx, async (manager) => {
    const { actor } = ctx;
    const account =
      typeof input.account === 'string' && (await holderOf(manager, actor, input.account, input.role));
    return issueApiKey(manager, actor, {
      label,
      role: input.role,
      agentId,
      ...(account && { userId: account.userId, madeById: actor.userId }),
      onlyIds: await limitOf(manager, ctx, account || actor, input),
      ...(await lifeOf(manager, actor, input.expiresIn)),
    });
  });
}

async function holderOf(
  manager: EntityManager,
  maker: Actor,
  name: string,
  role: Role,
): Promise<Actor | null> {
  requireRole(maker, 'admin');
  const account = await getServiceAccount(manager, maker.workspaceId, name, 'account');
  requireManages(maker, account.role);
  if (!hasRole(account.role, role)) {
    const message = `${account.name} has the ${account.role} role, and its key cannot have a higher one.`;
    throw new ForgeError('BAD_INPUT', message, { field: 'role' });
  }
  return findActor(manager, maker.workspaceId, account.id);
}

/** Or an agent could make itself a key that decides approvals. */
function requirePerson({ agent, isServiceAccount, only }: Actor): void {
  if (only) throw limitedKey();
  // Or revoking its key would not shut out whoever knows that.
  if (isServiceAccount) throw new ForgeError('FORBIDDEN', 'A service account cannot manage keys.');
  if (agent) throw new ForgeError('FORBIDDEN', 'A key that is tied to an agent cannot manage keys.');
}

/** Trust is an admin's to give, so a key below that role can never write a trusted version. */
async function agentToTie(ctx: Context, name: string, role: Role): Promise<string> {
  requireRole(ctx.actor, 'builder');
  if (hasRole(role, 'admin')) {
    throw new ForgeError('BAD_INPUT', 'A key that is tied to an agent can be a builder at most.', {
      field: 'role',
    });
  }
  return (await getDefinition(ctx, { kind: 'agent', name })).id;
}

export async function revokeApiKey(ctx: Context, input: { id: string }): Promise<void> {
  const { actor } = ctx;
  requirePerson(actor);
  const id = requireId(input.id, 'API key');
  const makerId = await changeWorkspace(ctx, async (manager) => {
    const apiKey = await manager.findOneBy(ApiKey, { ...visibleKeys(actor), id });
    if (!apiKey) throw notFound('API key');
    const maker = await findActor(manager, actor.workspaceId, apiKey.userId);
    const makerRole = maker?.role ?? 'viewer';
    // A low key must not be able to knock out its maker's higher ones.
    if (apiKey.userId === actor.userId) requireRole(actor, lowerRole(apiKey.role, makerRole));
    else requireManages(actor, makerRole);
    await manager.update(ApiKey, { id }, { revokedAt: new Date() });
    await recordAudit(manager, actor, keyEvent('apiKey.revoked', apiKey));
    return apiKey.userId;
  });
  ctx.wakeups.notify(topics.access(makerId));
}

export async function issueApiKey(manager: EntityManager, maker: Actor, terms: KeyTerms): Promise<IssuedKey> {
  const key = newToken('forge_');
  const { workspaceId, userId } = maker;
  const stored = {
    workspaceId,
    userId,
    ...terms,
    prefix: key.slice(0, 10),
    tokenHash: hashToken(key),
  };
  const apiKey = await manager.save(manager.create(ApiKey, stored));
  await recordAudit(manager, maker, keyEvent('apiKey.created', apiKey));
  return { apiKey, key };
}

function visibleKeys({ workspaceId, userId, role }: Actor): FindOptionsWhere<ApiKey> {
  return { workspaceId, revokedAt: IsNull(), ...(!hasRole(role, 'admin') && { userId }) };
}

export function keyEvent(action: string, key: ApiKey): AuditEvent {
  const { id, label, role, agentId, userId, madeById, onlyIds, expiresAt } = key;
  const terms = { agentId, accountId: madeById && userId, onlyIds, expiresAt };
  const given = Object.entries(terms).filter(([, value]) => value);
  return {
    action,
    subject: { type: 'apiKey', id, name: label },
    details: { role, ...Object.fromEntries(given) },
  };
}
