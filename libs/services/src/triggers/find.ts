import { TRIGGER_KINDS, type TriggerKind } from '@forge/domain';
import { In } from 'typeorm';
import { findDefinition, queryDefinitions } from '../definitions/find';
import { notFound } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { Delivery, Firing } from './entities';
import { readTrigger, readTriggers, type Trigger } from './trigger';

export interface TriggerName<K extends TriggerKind = TriggerKind> {
  kind: K;
  name: string;
}

interface TriggerFilter extends PageRequest {
  kind?: TriggerKind | null;
  /** The name of an agent or workflow. */
  target?: string | null;
}

export async function getTrigger<K extends TriggerKind>(
  ctx: Context,
  { kind, name }: TriggerName<K>,
): Promise<Trigger<K>> {
  const trigger = await readTrigger<K>(ctx.db.manager, (await findDefinition(ctx, kind, name)).id);
  if (!trigger) throw notFound(kind);
  return trigger;
}

export async function listTriggers(ctx: Context, filter: TriggerFilter): Promise<Page<Trigger>> {
  const query = queryDefinitions(ctx.db.manager, ctx.actor).andWhere({
    kind: In(filter.kind ? [filter.kind] : TRIGGER_KINDS),
  });
  if (filter.target) {
    const { id: targetId } = await findDefinition(ctx, 'runnable', filter.target);
    query.andWhere('d.id IN (SELECT id FROM triggers WHERE target_id = :targetId)', { targetId });
  }
  const page = await paginate(query, filter);
  const ids = page.nodes.map(({ id }) => id);
  return {
    ...page,
    nodes: await readTriggers(ctx.db.manager, 't.id = ANY($1) ORDER BY array_position($1, t.id)', [ids]),
  };
}

export async function listFirings(
  ctx: Context,
  request: { name: string } & PageRequest,
): Promise<Page<Firing>> {
  const { id } = await findDefinition(ctx, 'schedule', request.name);
  return paginate(ctx.db.createQueryBuilder(Firing, 'f').where({ triggerId: id }), request, 'due_at');
}

export async function listDeliveries(
  ctx: Context,
  request: { name: string } & PageRequest,
): Promise<Page<Delivery>> {
  const { id } = await findDefinition(ctx, 'webhook', request.name);
  return paginate(ctx.db.createQueryBuilder(Delivery, 'w').where({ triggerId: id }), request);
}
