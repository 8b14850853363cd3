import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { ServiceAccount } from '../access/entities';
import { findRemovable, removeMember, requireManages } from '../access/members';
import { dropServiceAccount, getServiceAccount } from '../access/service-accounts';
import { changeWorkspace } from '../access/workspace-lock';
import { raiseNotice } from '../notices/raise';
import { isId } from '../platform/input';
import { afterCommit, joinTransaction } from '../platform/joined';
import { deliverSoon } from '../platform/outbox';
import type { AfterCommit, Context } from '../platform/platform';
import { topics } from '../platform/topics';
import { openApprovals } from './approvals';
import { bulkOperations } from './bulk';
import { mentions, privateDefinitions } from './definitions';
import { type Departure, type HandOver, type Holding, openDeparture, type Survey } from './departure';
import { assignedIssues } from './issues';
import { keys } from './keys';
import { runsInFlight } from './runs';
import { lockTriggersOf, triggersAndEmbeds } from './triggers';

/** An approval's heir depends on its run's, so runs come first. */
const SURVEYS: Survey[] = [
  privateDefinitions,
  triggersAndEmbeds,
  keys,
  runsInFlight,
  bulkOperations,
  openApprovals,
  assignedIssues,
  mentions,
];

const TOLD = 20;

/** What a member or a service account would leave behind, and what would become of each. It changes nothing. */
export async function listHoldings(
  ctx: Context,
  input: { userId: string; handOver?: HandOver | null },
): Promise<Holding[]> {
  const { db, actor } = ctx;
  const where = { workspaceId: actor.workspaceId, id: input.userId };
  const account = isId(input.userId) && (await db.manager.findOneBy(ServiceAccount, where));
  if (account) requireManages(actor, account.role);
  else await findRemovable(db.manager, actor, input.userId);
  return surveyAll(await openDeparture(ctx, input.userId, input.handOver ?? {}));
}

async function surveyAll(departure: Departure): Promise<Holding[]> {
  const holdings: Holding[] = [];
  for (const survey of SURVEYS) holdings.push(...(await survey(departure)));
  return holdings;
}

/** All of it commits together, or none. */
export async function handOverAndRemove(
  ctx: Context,
  input: { userId: string; handOver?: HandOver | null },
): Promise<void> {
  const effects: AfterCommit[] = [];
  await removeMember(ctx, input, async (manager) => {
    effects.push(...(await handOverWithin(manager, ctx, input.userId, input.handOver)));
  });
  for (const effect of effects) await afterCommit(ctx, effect);
}

export async function deleteServiceAccount(
  ctx: Context,
  input: { name: string; handOver?: HandOver | null },
): Promise<void> {
  requireRole(ctx.actor, 'admin');
  const { id, effects } = await changeWorkspace(ctx, async (manager) => {
    const account = await getServiceAccount(manager, ctx.actor.workspaceId, input.name);
    requireManages(ctx.actor, account.role);
    const handed = await handOverWithin(manager, ctx, account.id, input.handOver);
    await dropServiceAccount(manager, ctx.actor, account);
    return { id: account.id, effects: handed };
  });
  ctx.wakeups.notify(topics.access(id));
  for (const effect of effects) await afterCommit(ctx, effect);
}

async function handOverWithin(
  manager: EntityManager,
  ctx: Context,
  userId: string,
  request: HandOver | null | undefined,
): Promise<AfterCommit[]> {
  if (!request) return [];
  const { effects } = await joinTransaction(ctx, manager, async (joined) => {
    const departure = await openDeparture(joined, userId, request);
    await lockTriggersOf(departure);
    // All is listed first: once a private definition has a new author, a leaver no longer sees its triggers and runs.
    const holdings = await surveyAll(departure);
    for (const holding of holdings) await holding.settle?.();
    await tellHeir(departure, holdings);
  });
  return effects;
}

/** Approvals and issues have notifications of their own. */
async function tellHeir({ ctx, leaver, member }: Departure, holdings: Holding[]): Promise<void> {
  if (!member || member.userId === ctx.actor.userId) return;
  const names = holdings
    .filter(({ kind, heir }) => heir === member && kind !== 'approval' && kind !== 'issue')
    .map(({ kind, name, count }) =>
      kind === 'run' ? `${count === 1 ? 'a run' : `${count} runs`} of ${name}` : name,
    );
  if (names.length === 0) return;
  const more = names.length > TOLD ? ` and ${names.length - TOLD} more` : '';
  const notice = await raiseNotice(ctx.db.manager, {
    workspaceId: member.workspaceId,
    event: 'handedOver',
    recipientId: member.userId,
    detail: `From ${leaver.name}: ${names.slice(0, TOLD).join(', ')}${more}.`,
  });
  deliverSoon(ctx, notice);
}
