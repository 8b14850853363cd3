import { asCopilot, type Context, findActor } from '@forge/services';
import type { EntityManager } from 'typeorm';
import { RunFailure } from '../failures';
import type { Work } from '../work/work';

/** The person who is chatting, with the access that they have at this moment. */
export async function copilotContext(
  { activity, plan: { run } }: Work,
  manager: EntityManager,
): Promise<Context> {
  const person = await findActor(manager, run.workspaceId, run.actorId, run.actorRole);
  if (!person)
    throw new RunFailure('access_lost', 'The person that this run acts for has left the workspace.');
  return { ...activity.platform, actor: asCopilot(person, run.conversationId) };
}
