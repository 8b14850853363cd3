import { ForgeError, performersOf, type Pins } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findActor } from '../access/actors';
import { type Restricted, whyNotStarter } from '../definitions/starters';
import { readActing } from '../journal/acting';
import { openPins, type RunFacts } from '../journal/plan';
import type { Actor } from '../platform/platform';
import { preparedOn } from '../platform/prepared';

type Starter = Pick<Actor, 'workspaceId' | 'userId' | 'role' | 'starterRole'>;

/** SQL for the definitions among the ids `$1` that have a `runnableBy` now. */
export const RESTRICTED = 'definitions WHERE id = ANY($1) AND starters IS NOT NULL';

export function idsIn(pins: Pins): string[] {
  return Object.values(pins.definitions).map((pin) => pin.definitionId);
}

/** Why the `runnableBy` of the definition, or of an agent that performs its steps, would refuse the run now. */
export async function whyCouldNotStart(
  manager: EntityManager,
  { workspaceId, userId, role, starterRole }: Starter,
  definitionId: string,
  pins: Pins,
): Promise<string | undefined> {
  const found = await preparedOn(manager).query<Restricted & { id: string }>(
    `SELECT id, name, starters FROM ${RESTRICTED} ORDER BY id <> $2, name`,
    [idsIn(pins), definitionId],
  );
  if (found.length === 0) return undefined;
  const performers = performersOf((await openPins(manager, pins)).byId(definitionId));
  const restricted = found.filter(({ id, name }) => id === definitionId || performers.includes(name));
  if (restricted.length === 0) return undefined;
  const now = await findActor(manager, workspaceId, userId, starterRole ?? role);
  return now
    ? restricted.map((each) => whyNotStarter(now, each)).find(Boolean)
    : 'Whoever would run it has left the workspace.';
}

/** For what must refuse before it has a run to start. */
export async function requireCouldStart(
  manager: EntityManager,
  starter: Starter,
  definitionId: string,
  pins: Pins,
): Promise<void> {
  const refusal = await whyCouldNotStart(manager, starter, definitionId, pins);
  if (refusal) throw new ForgeError('FORBIDDEN', refusal);
}

/** Enforces `runnableBy`, whatever starts the run and at whichever version. */
export async function requireMayStart(
  manager: EntityManager,
  run: Omit<RunFacts, 'createdAt'>,
): Promise<void> {
  if (run.part) return;
  const { workspaceId, definitionId, pins } = run;
  const userId = run.parentId ? (await readActing(preparedOn(manager), run)).userId : run.actorId;
  const role = run.starterRole ?? run.actorRole;
  await requireCouldStart(manager, { workspaceId, userId, role }, definitionId, pins);
}
