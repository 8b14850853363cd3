import { hasRole, lowerRole, type Role } from '@forge/domain';
import { type EntityManager, type FindOptionsWhere, IsNull } from 'typeorm';
import { type AuditEvent, recordAudit } from '../audit/record';
import { notFound, requireId, requireLine } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { findActor, requireRole } from './actors';
import { ApiKey } from './entities';
import { requireManages } from './members';
import { hashToken, newToken } from './tokens';
import { changeWorkspace } from './workspaces';

export interface IssuedKey {
  apiKey: ApiKey;
  /** Shown once. */
  key: string;
}

export function listApiKeys(ctx: Context, page: PageRequest): Promise<Page<ApiKey>> {
  return paginate(ctx.db.manager.createQueryBuilder(ApiKey, 'k').where(visibleKeys(ctx.actor)), page);
}

export async function createApiKey(ctx: Context, input: { label: string; role: Role }): Promise<IssuedKey> {
  requireRole(ctx.actor, input.role);
  const label = requireLine(input.label, 'label');
  return changeWorkspace(ctx, (manager) => issueApiKey(manager, ctx.actor, label, input.role));
}

export async function revokeApiKey(ctx: Context, input: { id: string }): Promise<void> {
  const { actor } = ctx;
  const id = requireId(input.id, 'API key');
  await changeWorkspace(ctx, async (manager) => {
    const apiKey = await manager.findOneBy(ApiKey, { ...visibleKeys(actor), id });
    if (!apiKey) throw notFound('API key');
    const maker = await findActor(manager, actor.workspaceId, apiKey.userId);
    const makerRole = maker?.role ?? 'viewer';
    // A low key must not be able to knock out its maker's higher ones.
    if (apiKey.userId === actor.userId) requireRole(actor, lowerRole(apiKey.role, makerRole));
    else requireManages(actor, makerRole);
    await manager.update(ApiKey, { id }, { revokedAt: new Date() });
    await recordAudit(manager, actor, eventOf('apiKey.revoked', apiKey));
  });
}

export async function issueApiKey(
  manager: EntityManager,
  maker: Actor,
  label: string,
  role: Role,
): Promise<IssuedKey> {
  const key = newToken('forge_');
  const { workspaceId, userId } = maker;
  const stored = { workspaceId, userId, label, role, prefix: key.slice(0, 10), tokenHash: hashToken(key) };
  const apiKey = await manager.save(manager.create(ApiKey, stored));
  await recordAudit(manager, maker, eventOf('apiKey.created', apiKey));
  return { apiKey, key };
}

function visibleKeys({ workspaceId, userId, role }: Actor): FindOptionsWhere<ApiKey> {
  return { workspaceId, revokedAt: IsNull(), ...(!hasRole(role, 'admin') && { userId }) };
}

function eventOf(action: string, { id, label, role }: ApiKey): AuditEvent {
  return { action, subject: { type: 'apiKey', id, name: label }, details: { role } };
}
