import { ForgeError, LIMITS, type Role } from '@forge/domain';
import { type EntityManager, MoreThan } from 'typeorm';
import { type AuditEvent, recordAudit } from '../audit/record';
import { notFound, requireId, requireLine } from '../platform/input';
import { takeLock } from '../platform/locks';
import { type Page, type PageRequest, paginate } from '../platform/paging';
import type { Context, Platform } from '../platform/platform';
import { throttle } from '../platform/throttle';
import { queueMail, sendMailSoon } from './account-mail';
import { type NewSession, startSession } from './accounts';
import { findActor, requireRole } from './actors';
import type { Caller } from './caller';
import { Invitation, Membership, Session, User, Workspace } from './entities';
import { findLink } from './links';
import { memberEmails, requireManages } from './members';
import { checkPassword, hashPassword, holdPassword, requireEmail, requirePasswords } from './passwords';
import { daysFromNow, hashToken, newToken } from './tokens';
import { changeWorkspace, lockWorkspace } from './workspace-lock';

interface InvitationPreview {
  workspaceId: string;
  workspaceName: string;
  email: string;
  role: Role;
  hasAccount: boolean;
}

interface Acceptance {
  token: string;
  /** For a new account. */
  name?: string | null;
  /** A new account's, or the existing one's unless its session makes the request. */
  password?: string | null;
  /** The request's own, which goes on if it is the invited person's. */
  sessionToken?: string;
}

export async function listInvitations(ctx: Context, page: PageRequest): Promise<Page<Invitation>> {
  requireRole(ctx.actor, 'admin');
  const open = { workspaceId: ctx.actor.workspaceId, expiresAt: MoreThan(new Date()) };
  return paginate(ctx.db.manager.createQueryBuilder(Invitation, 'i').where(open), page);
}

/** The link is shown once. It replaces any earlier one for the same email. Where mail is set up, a second is mailed. */
export async function createInvitation(
  ctx: Context,
  input: { email: string; role: Role; mail?: boolean | null },
): Promise<{ invitation: Invitation; url: string }> {
  const { workspaceId, userId } = ctx.actor;
  requireManages(ctx.actor, input.role);
  const email = requireEmail(input.email);
  const token = newToken();
  const isMailed = ctx.settings.mail !== undefined && input.mail !== false;
  if (isMailed) {
    const rate = { max: LIMITS.mailedInvitations, windowMs: 3600_000 };
    await throttle(ctx.db.manager, `invitations by ${userId}`, rate, 'invitations by mail');
  }
  const created = await changeWorkspace(ctx, async (manager) => {
    if ((await memberEmails(manager, workspaceId)).has(email)) {
      throw new ForgeError('CONFLICT', `${email} is already a member.`, { field: 'email' });
    }
    const earlier = await manager.findOneBy(Invitation, {
      workspaceId,
      email,
      expiresAt: MoreThan(new Date()),
    });
    if (earlier) requireManages(ctx.actor, earlier.role);
    await manager.delete(Invitation, { workspaceId, email });
    const invitation = await manager.save(
      manager.create(Invitation, {
        workspaceId,
        email,
        role: input.role,
        invitedById: userId,
        tokenHash: hashToken(token),
        mail: isMailed ? 'sending' : null,
        expiresAt: daysFromNow(LIMITS.invitationDays),
      }),
    );
    await recordAudit(manager, ctx.actor, eventOf('invitation.created', invitation));
    if (isMailed) await queueMail(manager, { email, invitationId: invitation.id });
    return { invitation, url: `${ctx.settings.publicUrl}/invite#${token}` };
  });
  if (isMailed) await sendMailSoon(ctx);
  return created;
}

export async function revokeInvitation(ctx: Context, input: { id: string }): Promise<void> {
  requireRole(ctx.actor, 'admin');
  const id = requireId(input.id, 'invitation');
  await changeWorkspace(ctx, async (manager) => {
    const invitation = await manager.findOneBy(Invitation, { id, workspaceId: ctx.actor.workspaceId });
    if (!invitation) throw notFound('invitation');
    requireManages(ctx.actor, invitation.role);
    await manager.delete(Invitation, { id });
    await recordAudit(manager, ctx.actor, eventOf('invitation.revoked', invitation));
  });
}

export async function previewInvitation(
  { db }: Platform,
  input: { token: string },
): Promise<InvitationPreview> {
  const { workspaceId, email, role } = await findOpen(db.manager, input.token);
  const workspace = await db.manager.findOneByOrFail(Workspace, { id: workspaceId });
  return {
    workspaceId,
    workspaceName: workspace.name,
    email,
    role,
    hasAccount: await db.manager.existsBy(User, { email }),
  };
}

export async function acceptInvitation(caller: Caller, input: Acceptance): Promise<NewSession> {
  const { workspaceId, email } = await findOpen(caller.db.manager, input.token);
  const account = await accountFor(caller, email, input);
  return caller.db.transaction(async (manager) => {
    await lockWorkspace(manager, workspaceId);
    const invitation = await findOpen(manager, input.token);
    if (account.id && account.passwordHash) await holdPassword(manager, account);
    const isEmailProven = invitation.tokenHash !== hashToken(input.token);
    const { id: userId } = account.id
      ? account
      : await createAccount(manager, Object.assign(account, { isEmailProven }));
    if (await manager.existsBy(Membership, { workspaceId, userId })) {
      throw new ForgeError('CONFLICT', 'You are already a member of this workspace.');
    }
    await takeUpInvitation(manager, invitation, userId);
    if (account.passwordHash)
      return { ...(await startSession(manager, caller, userId, 'password')), workspaceId };
    // They came with a session. A new one would outlast what the sign-on provider has vouched for.
    const { sessionToken: token = '' } = input;
    const session = await manager.findOneBy(Session, { userId, tokenHash: hashToken(token) });
    if (!session) throw new ForgeError('UNAUTHENTICATED', 'Your session has ended. Sign in again.');
    return { token, expiresAt: session.expiresAt, workspaceId };
  });
}

/** Call it with the workspace locked, for someone who is not a member. */
export async function takeUpInvitation(
  manager: EntityManager,
  invitation: Invitation,
  userId: string,
): Promise<void> {
  const { id, workspaceId, role } = invitation;
  await manager.delete(Invitation, { id });
  await manager.insert(Membership, { workspaceId, userId, role });
  const member = await findActor(manager, workspaceId, userId);
  await recordAudit(manager, member ?? { workspaceId }, eventOf('invitation.accepted', invitation));
}

/** The existing account, once proven to be the caller's, or else a new one that is not saved yet. */
async function accountFor(caller: Caller, email: string, { name, password }: Acceptance): Promise<User> {
  const { db, identity, address } = caller;
  const existing = await db.manager.findOneBy(User, { email });
  if (!existing) {
    requirePasswords(caller.settings);
    const profile = { name: requireLine(name ?? '', 'name'), email, isOperator: false };
    return db.manager.create(User, {
      ...profile,
      passwordHash: await hashPassword(caller.settings, password ?? ''),
    });
  }
  // The link alone proves nothing about the account: its maker has seen it too.
  if (identity?.sessionId && identity.userId === existing.id) return existing;
  const proven = password && (await checkPassword(caller, { email, password, address }));
  if (proven) return proven;
  throw new ForgeError('UNAUTHENTICATED', `${email} already has an account. Enter its password to join.`, {
    field: 'password',
  });
}

async function createAccount(manager: EntityManager, user: User): Promise<User> {
  await takeLock(manager, `account ${user.email}`);
  if (await manager.existsBy(User, { email: user.email ?? '' })) {
    throw new ForgeError('CONFLICT', 'An account with this email has just been made. Open the link again.');
  }
  return manager.save(user);
}

async function findOpen(manager: EntityManager, token: string): Promise<Invitation> {
  const mailedId = await findLink(manager, 'invitation', token);
  const open = await manager.findOneBy(Invitation, {
    ...(mailedId ? { id: mailedId } : { tokenHash: hashToken(token) }),
    expiresAt: MoreThan(new Date()),
  });
  if (open) return open;
  throw new ForgeError(
    'NOT_FOUND',
    'This invitation has been used, revoked or has expired. Ask for a new link.',
  );
}

function eventOf(action: string, { id, email, role }: Invitation): AuditEvent {
  return { action, subject: { type: 'invitation', id, name: email }, details: { role } };
}
