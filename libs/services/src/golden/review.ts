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

type Reviewed = Pick<GoldenItem, 'status' | 'question' | 'answer'>;

interface GoldenReview {
  id: string;
  status: ReviewStatus;
  question?: string | null;
  answer?: string | null;
  /** The item as the reviewer read it. With it, the review never replaces another. */
  base?: Reviewed | null;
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

function withReview(item: Reviewed, { status, question, answer }: GoldenReview): Reviewed {
  return {
    status,
    question: typeof question === 'string' ? requireText(question, 'question') : item.question,
    answer: typeof answer === 'string' ? requireText(answer, 'answer') : item.answer,
  };
}

function isSame(one: Reviewed, other: Reviewed): boolean {
  return one.status === other.status && one.question === other.question && one.answer === other.answer;
}

function overtaken(base: Reviewed, { status, question, answer }: Reviewed): ForgeError {
  const what =
    status === base.status || status === 'pending'
      ? 'someone has edited this item'
      : status === 'outdated'
        ? "this item's document has changed"
        : `someone has ${status} this item`;
  return new ForgeError('CONFLICT', `Nothing was saved: ${what} meanwhile.`, {
    latest: { status, question, answer },
  });
}

export async function reviewGoldenItem(ctx: Context, review: GoldenReview): Promise<GoldenItem> {
  const { db, actor } = ctx;
  requireRole(actor, 'builder');
  const reviewed = await db.transaction(async (manager) => {
    const item = await manager
      .createQueryBuilder(GoldenItem, 'i')
      .where({ id: requireId(review.id, 'item'), status: In(REVIEW_STATUSES) })
      .andWhere(
        `EXISTS (SELECT FROM definitions d WHERE d.id = i.collection_id AND ${visibleDefinition('d', actor)})`,
      )
      .setLock('pessimistic_write')
      .getOne();
    if (!item) throw notFound('item');
    const { base } = review;
    const wanted = withReview(base ?? item, review);
    // After a try whose reply was lost, it is as wanted already.
    if (base && !isSame(base, item) && !isSame(wanted, item)) throw overtaken(base, item);
    const edited = item.edited || wanted.question !== item.question || wanted.answer !== item.answer;
    const changes = { ...wanted, edited, reviewerId: actor.userId };
    await updateRows(manager, GoldenItem, { id: item.id }, changes);
    return { ...item, ...changes };
  });
  ctx.wakeups.notify(topics.collection(reviewed.collectionId));
  return reviewed;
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
