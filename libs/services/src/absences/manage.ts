import { canEverDecide, didYouMean, firstLine, ForgeError, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { findActor, requireRole } from '../access/actors';
import { memberEmails, requireManages } from '../access/members';
import { changeWorkspace } from '../access/workspace-lock';
import { type AuditEvent, recordAudit } from '../audit/record';
import { raiseNotice } from '../notices/raise';
import { deliverSoon } from '../platform/outbox';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { oneRow } from '../platform/sql';
import { topics } from '../platform/topics';
import { Absence } from './entities';

interface Absentee {
  /** An email address. Default: the actor. */
  member?: string | null;
}

interface AbsenceInput extends Absentee {
  /** An email address. */
  standIn: string;
  /** Default: now. */
  startsAt?: Date | null;
  endsAt: Date;
}

const DAY_MS = 24 * 3600_000;

function refuse(field: keyof AbsenceInput, message: string): never {
  throw new ForgeError('BAD_INPUT', message, { field });
}

/** Those that have not ended. Everyone sees them, as everyone sees the members. */
export function listAbsences({ db, actor }: Context, request: PageRequest): Promise<Page<Absence>> {
  const query = db.manager.createQueryBuilder(Absence, 'a').where({ workspaceId: actor.workspaceId });
  return paginate(query.andWhere('a.ends_at > now()'), request);
}

async function getMember(
  manager: EntityManager,
  { workspaceId }: Actor,
  field: 'member' | 'standIn',
  typed: string,
): Promise<Actor> {
  const email = typed.trim().toLowerCase();
  const members = await memberEmails(manager, workspaceId);
  const member = await findActor(manager, workspaceId, members.get(email) ?? '');
  const hint = didYouMean(email, members.keys()) || '.';
  return member ?? refuse(field, `"${firstLine(email)}" is not a member of this workspace${hint}`);
}

/** People say for themselves that they are away. An admin may for those whom they manage, as when someone falls ill. */
async function getAbsentee(manager: EntityManager, actor: Actor, { member }: Absentee): Promise<Actor> {
  requireRole(actor, 'member');
  if (actor.agent || actor.isServiceAccount)
    throw new ForgeError('FORBIDDEN', 'Only a person chooses who decides approvals.');
  if (!member || member.trim().toLowerCase() === actor.email) return actor;
  requireRole(actor, 'admin');
  const absentee = await getMember(manager, actor, 'member', member);
  requireManages(actor, absentee.role);
  return absentee;
}

function eventOf(action: string, { userId, name, email }: Actor, details?: object): AuditEvent {
  return {
    action: `member.${action}`,
    subject: { type: 'member', id: userId, name: email ?? name },
    details,
  };
}

function requireDates(startsAt: Date, endsAt: Date, now: Date): void {
  if (endsAt <= now) refuse('endsAt', 'The absence would be over already.');
  if (endsAt <= startsAt) refuse('endsAt', 'The absence must end after it starts.');
  if (endsAt.getTime() - startsAt.getTime() > LIMITS.absenceDays * DAY_MS)
    refuse('endsAt', `An absence lasts at most ${LIMITS.absenceDays} days.`);
}

/** In place of any that they had. */
export async function setAbsence(ctx: Context, input: AbsenceInput): Promise<Absence> {
  const { actor } = ctx;
  const { workspaceId } = actor;
  const { absence, told } = await changeWorkspace(ctx, async (manager) => {
    const absentee = await getAbsentee(manager, actor, input);
    const standIn = await getMember(manager, actor, 'standIn', input.standIn);
    if (standIn.userId === absentee.userId) refuse('standIn', 'Nobody stands in for themselves.');
    if (!canEverDecide(standIn))
      refuse('standIn', `${standIn.name} is a viewer, and cannot approve anything.`);

    const { now } = await oneRow<{ now: Date }>(manager, 'SELECT now()');
    const whose = { workspaceId, userId: absentee.userId };
    const before = await manager.findOneBy(Absence, whose);
    const goesOn = before?.standInId === standIn.userId && before.endsAt > now ? before : undefined;
    const startsAt = input.startsAt ?? (goesOn && goesOn.startsAt < now ? goesOn.startsAt : now);
    const { endsAt } = input;
    requireDates(startsAt, endsAt, now);
    if (goesOn && +goesOn.startsAt === +startsAt && +goesOn.endsAt === +endsAt) return { absence: goesOn };

    const fields = { ...before, ...whose, standInId: standIn.userId, startsAt, endsAt };
    await recordAudit(
      manager,
      actor,
      eventOf('away', absentee, { standIn: standIn.email, startsAt, endsAt }),
    );
    const notice = {
      workspaceId,
      event: 'standIn',
      recipientId: standIn.userId,
      detail: absentee.name,
    } as const;
    return {
      absence: await manager.save(manager.create(Absence, fields)),
      told: goesOn ? undefined : await raiseNotice(manager, notice),
    };
  });
  if (told) deliverSoon(ctx, told);
  ctx.wakeups.notify(topics.approvals(workspaceId));
  return absence;
}

/** What their stand-in has approved stands. */
export async function endAbsence(ctx: Context, input: Absentee): Promise<void> {
  const { actor } = ctx;
  await changeWorkspace(ctx, async (manager) => {
    const absentee = await getAbsentee(manager, actor, input);
    const { affected } = await manager.delete(Absence, {
      workspaceId: actor.workspaceId,
      userId: absentee.userId,
    });
    if (affected) await recordAudit(manager, actor, eventOf('back', absentee));
  });
  ctx.wakeups.notify(topics.approvals(actor.workspaceId));
}
