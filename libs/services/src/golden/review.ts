import { ForgeError, LIMITS, type ScoredCase } from '@forge/domain';
import { type EntityManager, In } from 'typeorm';
import { requireRole } from '../access/actors';
import { visibleDefinition } from '../definitions/visibility';
import { getCollection } from '../knowledge/collections';
import { notFound, requireId } from '../platform/input';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context } from '../platform/platform';
import { findRows, updateRows } from '../platform/rows';
import { topics } from '../platform/topics';
import { GoldenItem } from './entities';

/** Those that have left their generation. An `outdated` item's passage is no longer in its document. */
export const REVIEW_STATUSES = ['pending', 'accepted', 'rejected', 'outdated'] as const;
export type ReviewStatus = (typeof REVIEW_STATUSES)[number];

export interface GoldenReview {
  id: string;
  status: ReviewStatus;
  question?: string | null;
  answer?: string | null;
}

export async function listGoldenItems(
  ctx: Context,
  request: PageRequest & { collection: string; status?: ReviewStatus | null },
): Promise<Page<GoldenItem>> {
  const { id } = await getCollection(ctx, request.collection);
  const status = request.status ?? In(REVIEW_STATUSES);
  return paginate(ctx.db.createQueryBuilder(GoldenItem, 'i').where({ collectionId: id, status }), request);
}

function requireText(text: string, field: string): string {
  if (text.trim() !== '' && text.length <= LIMITS.questionChars) return text.trim();
  throw new ForgeError('BAD_INPUT', `The ${field} must have 1 to ${LIMITS.questionChars} characters.`, {
    field,
  });
}

export async function reviewGoldenItem(ctx: Context, review: GoldenReview): Promise<GoldenItem> {
  const { db, actor } = ctx;
  requireRole(actor, 'builder');
  const item = await db
    .createQueryBuilder(GoldenItem, 'i')
    .where({ id: requireId(review.id, 'item'), status: In(REVIEW_STATUSES) })
    .andWhere(
      `EXISTS (SELECT FROM definitions d WHERE d.id = i.collection_id AND ${visibleDefinition('d', actor)})`,
    )
    .getOne();
  if (!item) throw notFound('item');
  const changes: Partial<GoldenItem> = { status: review.status, reviewerId: actor.userId };
  for (const field of ['question', 'answer'] as const) {
    const given = review[field];
    const text = typeof given === 'string' ? requireText(given, field) : item[field];
    if (text !== item[field]) Object.assign(changes, { [field]: text, edited: true });
  }
  await updateRows(db.manager, GoldenItem, { id: item.id }, changes);
  ctx.wakeups.notify(topics.collection(item.collectionId));
  return { ...item, ...changes };
}

/** Only what a person has accepted. */
export async function goldenCases(manager: EntityManager, collectionId: string): Promise<ScoredCase[]> {
  const items = await findRows(manager, GoldenItem, { collectionId, status: 'accepted' }, [
    'createdAt',
    'id',
  ]);
  return items.map(({ question, answer, document, passage }) => ({
    input: question,
    expected: answer,
    source: document,
    // One that was accepted again after its document changed has none.
    ...(passage && { passage }),
  }));
}
