import { LIMITS } from '@forge/domain';
import { IsNull, LessThan } from 'typeorm';
import { findActor } from '../access/actors';
import type { Context, Platform } from '../platform/platform';
import { findRows } from '../platform/rows';
import { topics } from '../platform/topics';
import { Generation } from './entities';

/** False if it has ended: end states are final. */
export async function updateGeneration(
  { db, wakeups }: Platform,
  id: string,
  changes: Partial<Generation>,
): Promise<boolean> {
  const { affected } = await db.manager.update<object>(Generation, { id, endedAt: IsNull() }, changes);
  wakeups.notify(topics.generation(id));
  return affected === 1;
}

export function endGeneration(
  platform: Platform,
  id: string,
  changes: Partial<Generation> & Pick<Generation, 'stage'>,
): Promise<boolean> {
  return updateGeneration(platform, id, { ...changes, partial: null, endedAt: new Date() });
}

/** An open generation, with its person's access as it is now. Undefined if there is nothing to do. */
export async function openGeneration(
  platform: Platform,
  id: string,
): Promise<{ generation: Generation; ctx: Context } | undefined> {
  const [generation] = await findRows(platform.db.manager, Generation, { id, endedAt: IsNull() });
  if (!generation) return undefined;
  const actor = await findActor(
    platform.db.manager,
    generation.workspaceId,
    generation.userId,
    generation.role,
  );
  if (actor) return { generation, ctx: { ...platform, actor } };
  await endGeneration(platform, id, {
    stage: 'failed',
    error: 'The person who asked for it has left the workspace.',
  });
  return undefined;
}

export const GENERATION_TOO_SLOW = `It did not finish within ${LIMITS.generationMs / 60_000} minutes. Try again.`;

/** For the sweep. A workflow ends its own generation in time, so one that is twice as old has lost its workflow. */
export async function endLostGenerations(platform: Platform): Promise<void> {
  const createdAt = LessThan(new Date(Date.now() - 2 * LIMITS.generationMs));
  for (const { id } of await findRows(platform.db.manager, Generation, { endedAt: IsNull(), createdAt })) {
    await endGeneration(platform, id, { stage: 'failed', error: GENERATION_TOO_SLOW });
  }
}
