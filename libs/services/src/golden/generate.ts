import {
  estimateGoldenUsd,
  ForgeError,
  formatUsd,
  type GoldenCaps,
  goldenCaps,
  LIMITS,
  type ModelDefinition,
  requireSpendCap,
} from '@forge/domain';
import { IsNull, type SelectQueryBuilder } from 'typeorm';
import { requireRole } from '../access/actors';
import { recordAudit } from '../audit/record';
import { subjectOf } from '../definitions/find';
import { visibleDefinition } from '../definitions/visibility';
import { openSharedCap } from '../journal/shared-caps';
import { getCollection } from '../knowledge/collections';
import { chooseModel, modelsOf } from '../models/setup';
import { notFound, requireId } from '../platform/input';
import { takeLock } from '../platform/locks';
import { deliverSoon, post } from '../platform/outbox';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { insertRow } from '../platform/rows';
import { oneRow, runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { GoldenGeneration } from './entities';
import { endGoldenGeneration, UNUSED_PASSAGE } from './progress';

interface GoldenRequest {
  collection: string;
  items: number;
  /** Default: the workspace's default model. */
  writer?: string | null;
  /** Default: the writer. */
  checker?: string | null;
}

interface GoldenEstimate extends GoldenCaps {
  writer: ModelDefinition;
  checker: ModelDefinition;
  /** Fewer than were asked for, if there are too few passages without an item. */
  items: number;
  estimateUsd: number;
}

export interface GoldenCounts {
  id: string;
  kept: number;
  dropped: number;
}

async function pricedModel(
  ctx: Context,
  name: string | null | undefined,
  field: string,
): Promise<ModelDefinition> {
  const { document, models } = await chooseModel(ctx, name);
  if (document.type === 'embedding')
    throw new ForgeError('BAD_INPUT', `${document.name} is not a chat model.`, { field });
  const why = models.whyUnpriced(document);
  if (!why) return document;
  throw new ForgeError('BAD_INPUT', `The spend cap cannot be enforced: ${why}`, { field });
}

/** From the passages and the prices as they are now. */
export async function estimateGoldenSet(ctx: Context, request: GoldenRequest): Promise<GoldenEstimate> {
  requireRole(ctx.actor, 'builder');
  const { id } = await getCollection(ctx, request.collection);
  if (request.items < 1 || request.items > LIMITS.goldenItemsPerGeneration)
    throw new ForgeError('BAD_INPUT', `Ask for 1 to ${LIMITS.goldenItemsPerGeneration} items.`, {
      field: 'items',
    });
  const writer = await pricedModel(ctx, request.writer, 'writer');
  const checker = request.checker ? await pricedModel(ctx, request.checker, 'checker') : writer;
  const { passages, size, ...bytes } = await oneRow<
    Record<'passages' | 'size' | 'shortest' | 'longest', number>
  >(
    ctx.db.manager,
    `SELECT count(*)::int AS passages, coalesce(avg(octet_length(p.text)), 0)::float8 AS size,
       coalesce(min(octet_length(p.text)), 0) AS shortest, coalesce(max(octet_length(p.text)), 0) AS longest
     FROM passages p WHERE p.collection_id = $1 AND ${UNUSED_PASSAGE}`,
    [id],
  );
  const items = Math.min(request.items, passages);
  const { set } = await modelsOf(ctx);
  const specs = { writer: set.describe(writer), checker: set.describe(checker) };
  const estimateUsd =
    estimateGoldenUsd(items, size, { writer: specs.writer.price, checker: specs.checker.price }) ?? 0;
  return { writer, checker, items, estimateUsd, ...goldenCaps(estimateUsd, bytes, specs) };
}

export async function generateGoldenSet(
  ctx: Context,
  request: GoldenRequest & { capUsd: number },
): Promise<GoldenGeneration> {
  const { actor } = ctx;
  const { writer, checker, items, firstCallUsd, leastCapUsd } = await estimateGoldenSet(ctx, request);
  const { id: collectionId, row } = await getCollection(ctx, request.collection);
  const { capUsd, items: wanted } = request;
  requireSpendCap(capUsd, 'capUsd');
  if (items === 0)
    throw new ForgeError('BAD_INPUT', `${row.name} has no passage without an item. Add documents first.`);
  if (capUsd < firstCallUsd) {
    const message = `That cap leaves no room for even one model call. Set at least ${formatUsd(leastCapUsd)}.`;
    throw new ForgeError('BAD_INPUT', message, { field: 'capUsd' });
  }
  const message = await ctx.db.transaction(async (manager) => {
    await takeLock(manager, `golden:${collectionId}`);
    if (await manager.existsBy(GoldenGeneration, { collectionId, endedAt: IsNull() }))
      throw new ForgeError(
        'CONFLICT',
        `A golden set is being generated for ${row.name}. Wait for it, or cancel it.`,
      );
    const id = await openSharedCap(manager, actor.workspaceId, capUsd);
    await insertRow(manager, GoldenGeneration, {
      id,
      collectionId,
      actorId: actor.userId,
      writer,
      checker,
      wanted,
      status: 'running',
    });
    const details = { generation: id, items: wanted, capUsd };
    await recordAudit(manager, actor, { action: 'goldenSet.started', subject: subjectOf(row), details });
    return post(manager, { kind: 'generateGoldenSet', runId: id });
  });
  deliverSoon(ctx, message);
  ctx.wakeups.notify(topics.collection(collectionId));
  return getGoldenGeneration(ctx, message.runId);
}

function queryGenerations({ db, actor }: Context): SelectQueryBuilder<GoldenGeneration> {
  return db
    .createQueryBuilder(GoldenGeneration, 'g')
    .where(
      `EXISTS (SELECT FROM definitions d WHERE d.id = g.collection_id AND ${visibleDefinition('d', actor)})`,
    );
}

export async function getGoldenGeneration(ctx: Context, id: string): Promise<GoldenGeneration> {
  const generation = await queryGenerations(ctx)
    .andWhere({ id: requireId(id, 'generation') })
    .getOne();
  if (!generation) throw notFound('generation');
  return generation;
}

export async function listGoldenGenerations(
  ctx: Context,
  request: PageRequest & { collection: string },
): Promise<Page<GoldenGeneration>> {
  const { id } = await getCollection(ctx, request.collection);
  return paginate(queryGenerations(ctx).andWhere({ collectionId: id }), request);
}

/** For generations that the actor has been found to see. */
export function countGoldenItems({ db }: Context, generationIds: readonly string[]): Promise<GoldenCounts[]> {
  return runSql<GoldenCounts>(
    db.manager,
    `SELECT generation_id AS id, count(*) FILTER (WHERE status IN ('pending', 'accepted', 'rejected', 'outdated'))::int AS kept,
       count(*) FILTER (WHERE status = 'dropped')::int AS dropped
     FROM golden_items WHERE generation_id = ANY($1) GROUP BY generation_id`,
    [generationIds],
  );
}

/** The items that it has finished stay. One that has ended stays as it is. */
export async function cancelGoldenGeneration(ctx: Context, id: string): Promise<GoldenGeneration> {
  requireRole(ctx.actor, 'builder');
  await endGoldenGeneration(ctx, await getGoldenGeneration(ctx, id), 'cancelled');
  return getGoldenGeneration(ctx, id);
}
