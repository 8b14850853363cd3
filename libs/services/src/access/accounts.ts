import { describeBrowser, ForgeError, LIMITS, type Role, type SignInMethod } from '@forge/domain';
import { type EntityManager, In, LessThan, Not } from 'typeorm';
import { recordAudit } from '../audit/record';
import { requireLine } from '../platform/input';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { clearThrottle } from '../platform/throttle';
import { topics } from '../platform/topics';
import { findActor } from './actors';
import { type Caller, requireSession } from './caller';
import { Membership, Session, User } from './entities';
import { dropLinks } from './links';
import { checkPassword, hashPassword, holdPassword, signInCounter } from './passwords';
import { daysFromNow, hashToken, newToken } from './tokens';

export interface NewSession {
  token: string;
  expiresAt: Date;
  /** The workspace that they have just joined, if any. */
  workspaceId?: string;
}

export interface JoinedWorkspace {
  id: string;
  name: string;
  role: Role;
}

interface Viewer {
  user: User;
  isOperator: boolean;
  workspace: JoinedWorkspace | null;
  workspaces: JoinedWorkspace[];
}

export async function getViewer({ db, identity }: Caller): Promise<Viewer | null> {
  if (!identity) return null;
  const { userId, sessionId, isOperator, actor } = identity;
  const user = await db.manager.findOneByOrFail(User, { id: userId });
  const joined = await runSql<JoinedWorkspace>(
    db.manager,
    `SELECT w.id, w.name, m.role FROM actors m JOIN workspaces w ON w.id = m.workspace_id
     WHERE m.user_id = $1 ORDER BY m.created_at, m.id`,
    [userId],
  );
  const current = joined.find(({ id }) => id === actor?.workspaceId);
  const workspace = current && actor ? { ...current, role: actor.role } : null;
  // A key knows of no workspace but its own.
  return { user, isOperator, workspace, workspaces: sessionId ? joined : workspace ? [workspace] : [] };
}

/** For ids that come from rows which the caller can see, never from the caller. */
export function findUsers({ db }: Platform, ids: readonly string[]): Promise<User[]> {
  return db.manager.findBy(User, { id: In([...new Set(ids)]) });
}

export async function signIn(
  caller: Caller,
  input: { email: string; password: string },
): Promise<NewSession> {
  const user = await checkPassword(caller, { ...input, address: caller.address });
  if (!user) throw new ForgeError('UNAUTHENTICATED', 'The email or the password is wrong.');
  return caller.db.transaction(async (manager) => {
    await holdPassword(manager, user);
    await auditAccount(manager, user, 'user.signedIn');
    return startSession(manager, caller, user.id, 'password');
  });
}

export async function signOut({ db, identity, wakeups }: Caller): Promise<void> {
  if (!identity?.sessionId) return;
  await db.manager.delete(Session, { id: identity.sessionId });
  wakeups.notify(topics.access(identity.userId));
}

/** Signs every other session out. */
export async function changePassword(
  caller: Caller,
  input: { currentPassword: string; newPassword: string },
): Promise<void> {
  const { userId, sessionId } = requireSession(caller);
  const { email } = await caller.db.manager.findOneByOrFail(User, { id: userId });
  const attempt = { email: email ?? '', password: input.currentPassword, address: caller.address };
  const user = await checkPassword(caller, attempt);
  if (!user)
    throw new ForgeError('BAD_INPUT', 'The current password is wrong.', { field: 'currentPassword' });
  const passwordHash = await hashPassword(caller.settings, input.newPassword, 'newPassword');
  await caller.db.transaction(async (manager) => {
    await holdPassword(manager, user);
    await replacePassword(manager, user, passwordHash, sessionId);
    await auditAccount(manager, user, 'user.passwordChanged');
  });
  caller.wakeups.notify(topics.access(userId));
}

/** The email stays: definitions name approvers by it, so whoever could choose theirs could become one. */
export async function updateProfile(caller: Caller, input: { name: string }): Promise<User> {
  const { userId } = requireSession(caller);
  const name = requireLine(input.name, 'name');
  return caller.db.transaction(async (manager) => {
    const user = await manager.findOneByOrFail(User, { id: userId });
    await manager.update(User, { id: userId }, { name });
    await auditAccount(manager, user, 'user.renamed', { from: user.name, to: name });
    return { ...user, name };
  });
}

export async function startSession(
  manager: EntityManager,
  { settings, address, userAgent = '' }: Caller,
  userId: string,
  method: SignInMethod,
): Promise<NewSession> {
  const token = newToken();
  // Forge hears of someone's leaving, or of their groups, only when it sends them to the provider again.
  const lifeMs = method === 'password' ? undefined : settings.signOn?.sessionMs;
  const expiresAt = lifeMs ? new Date(Date.now() + lifeMs) : daysFromNow(LIMITS.sessionDays);
  await manager.delete(Session, { userId, expiresAt: LessThan(new Date()) });
  await manager.insert(Session, {
    userId,
    tokenHash: hashToken(token),
    method,
    browser: describeBrowser(userAgent),
    address: address.slice(0, 100),
    expiresAt,
  });
  return { token, expiresAt };
}

/** Ends every way in that the old password gave: its sessions but the one to keep, and links that are on their way. */
export async function replacePassword(
  manager: EntityManager,
  { id, email }: Pick<User, 'id' | 'email'>,
  passwordHash: string | null,
  keptSessionId?: string,
): Promise<void> {
  await manager.update(User, { id }, { passwordHash });
  await manager.delete(Session, { userId: id, ...(keptSessionId && { id: Not(keptSessionId) }) });
  await dropLinks(manager, id);
  await clearThrottle(manager, signInCounter(email ?? ''));
}

/** An account belongs to no one workspace, so each that it is in hears of it. */
export async function auditAccount(
  manager: EntityManager,
  user: Pick<User, 'id' | 'name' | 'email'>,
  action: string,
  details?: object,
): Promise<void> {
  const subject = { type: 'user', id: user.id, name: user.email ?? user.name };
  for (const { workspaceId } of await manager.findBy(Membership, { userId: user.id })) {
    const actor = await findActor(manager, workspaceId, user.id);
    if (actor) await recordAudit(manager, actor, { action, subject, details });
  }
}
