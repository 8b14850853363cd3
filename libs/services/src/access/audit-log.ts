import { requireRole } from '../access/actors';
import { AuditEntry } from '../audit/entities';
import { containing, requireId, withoutNul } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';

interface AuditFilter extends PageRequest {
  /** A whole action (`secret.deleted`), or its first part (`secret`). */
  action?: string | null;
  actorId?: string | null;
  subjectType?: string | null;
  subjectId?: string | null;
  /** Part of the actor's or the subject's name. */
  search?: string | null;
  since?: Date | null;
  until?: Date | null;
}

export async function listAudit(ctx: Context, filter: AuditFilter): Promise<Page<AuditEntry>> {
  requireRole(ctx.actor, 'admin');
  const query = ctx.db.manager
    .createQueryBuilder(AuditEntry, 'e')
    .where({ workspaceId: ctx.actor.workspaceId });
  const { action, actorId, subjectType, subjectId, search, since, until } = filter;
  if (action) {
    query.andWhere(`:action IN (e.action, split_part(e.action, '.', 1))`, { action: withoutNul(action) });
  }
  if (actorId) query.andWhere({ actorId: requireId(actorId, 'person') });
  if (subjectType) query.andWhere({ subjectType: withoutNul(subjectType) });
  if (subjectId) query.andWhere({ subjectId: withoutNul(subjectId) });
  if (search) {
    query.andWhere('(e.subjectName ILIKE :search OR e.actorName ILIKE :search)', {
      search: containing(search),
    });
  }
  if (since) query.andWhere('e.createdAt >= to_timestamp(:since)', { since: secondsOf(since) });
  if (until) query.andWhere('e.createdAt < to_timestamp(:until)', { until: secondsOf(until) });
  return paginate(query, filter);
}

/** A Date reaches further back than Postgres does. */
function secondsOf(date: Date): number {
  return Math.max(0, date.getTime() / 1000);
}
