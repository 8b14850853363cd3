import { randomUUID } from 'node:crypto';
import { ForgeError, LIMITS, type ModelDefinition } from '@forge/domain';
import { Not } from 'typeorm';
import { requireRole } from '../access/actors';
import { getConversation } from '../conversations/find';
import { chooseModel } from '../models/setup';
import { follow, type Follower } from '../platform/follow';
import { notFound, requireId } from '../platform/input';
import { deliverSoon, post } from '../platform/outbox';
import type { Context } from '../platform/platform';
import { findRows, insertRow } from '../platform/rows';
import { throttle } from '../platform/throttle';
import { topics } from '../platform/topics';
import { Generation } from './entities';
import { endGeneration } from './progress';
import { modelOfConversation } from './transcript';

const RECENT = 10;

interface GenerationRequest {
  /** What the agent should do. With a conversation, optional guidance. */
  description?: string | null;
  conversationId?: string | null;
  /** The model that writes it. Default: the conversation's, else the workspace's. */
  model?: string | null;
}

export async function generateAgent(ctx: Context, request: GenerationRequest): Promise<Generation> {
  const { db, actor } = ctx;
  requireRole(actor, 'builder');
  const description = request.description?.trim() ?? '';
  const conversationId = request.conversationId
    ? (await getConversation(ctx, request.conversationId)).id
    : null;
  if (description.length > LIMITS.generationChars || !(description || conversationId)) {
    const message = `Say what the agent should do, in at most ${LIMITS.generationChars} characters.`;
    throw new ForgeError('BAD_INPUT', message, { field: 'description' });
  }
  const model = await modelFor(ctx, request.model, conversationId);
  await throttle(
    db.manager,
    `generate:${actor.userId}`,
    { max: LIMITS.generationsPerHour, windowMs: 3_600_000 },
    'generations',
  );

  const id = randomUUID();
  const { workspaceId, userId, role } = actor;
  const message = await db.transaction(async (manager) => {
    await insertRow(manager, Generation, {
      id,
      workspaceId,
      userId,
      role,
      description,
      conversationId,
      model,
      stage: 'queued',
    });
    return post(manager, { kind: 'generate', runId: id });
  });
  deliverSoon(ctx, message);
  return getGeneration(ctx, id);
}

async function modelFor(
  ctx: Context,
  chosen: string | null | undefined,
  conversationId: string | null,
): Promise<ModelDefinition> {
  const name = chosen ?? (conversationId && (await modelOfConversation(ctx, conversationId)));
  return (await chooseModel(ctx, name)).document;
}

/** Only for the person who asked for it. */
export async function getGeneration({ db, actor }: Context, id: string): Promise<Generation> {
  const { workspaceId, userId } = actor;
  const [generation] = await findRows(db.manager, Generation, {
    id: requireId(id, 'generation'),
    workspaceId,
    userId,
  });
  if (!generation) throw notFound('generation');
  return generation;
}

/** The actor's own latest, newest first, without those that they cancelled. */
export function recentGenerations({ db, actor: { workspaceId, userId } }: Context): Promise<Generation[]> {
  return db.manager.find(Generation, {
    where: { workspaceId, userId, stage: Not('cancelled') },
    order: { createdAt: 'DESC' },
    take: RECENT,
  });
}

/** One that has ended stays as it is. */
export async function cancelGeneration(ctx: Context, wanted: string): Promise<Generation> {
  const { id } = await getGeneration(ctx, wanted);
  if (await endGeneration(ctx, id, { stage: 'cancelled' }))
    deliverSoon(ctx, await post(ctx.db.manager, { kind: 'cancel', runId: id }));
  return getGeneration(ctx, id);
}

/** Sends it at once, and after each change until it has ended. */
export async function followGeneration(
  follower: Follower,
  wanted: string,
): Promise<AsyncGenerator<Generation>> {
  const { id } = await getGeneration(follower.context, wanted);
  return follow(follower, {
    topic: topics.generation(id),
    gapMs: 100,
    async look(ctx) {
      const generation = await getGeneration(ctx, id);
      return { news: generation, last: generation.endedAt !== null };
    },
  });
}
