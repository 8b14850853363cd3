import { firstLine, type JoinRule, type ProviderPerson, SignOnRefused } from '@forge/domain';
import { type EntityManager, IsNull } from 'typeorm';
import { Absence } from '../absences/entities';
import { auditAccount, type NewSession, replacePassword, startSession } from '../access/accounts';
import { findActor } from '../access/actors';
import type { Caller } from '../access/caller';
import { ApiKey, Membership, Session, User } from '../access/entities';
import { setClaimedGroups } from '../access/groups';
import { roleChangeHandlers } from '../access/handlers';
import { isEmail } from '../access/passwords';
import { takeLock } from '../platform/locks';
import { runSql } from '../platform/sql';
import { topics } from '../platform/topics';
import { joinWorkspaces, lockOpenings, type Openings } from './joining';

export interface Admission {
  session: NewSession;
  /** How many API keys ended as the account was linked. The person must be told. */
  revokedKeys: number;
}

interface Link {
  isNewAccount: boolean;
  passwordEnded: boolean;
  revokedKeys: number;
}

/** Finds, links or makes the account of someone whom the provider vouches for, and signs them in: all of it or nothing. */
export async function admit(caller: Caller, person: ProviderPerson, join: JoinRule[]): Promise<Admission> {
  const { issuer, subject } = person;
  if (subject.includes('\0')) throw new SignOnRefused('token', 'The subject has a NUL in it.');
  const { user, isRegrouped, ...admission } = await caller.db.transaction(async (manager) => {
    const openings = await lockOpenings(manager, person, join);
    await takeLock(manager, `identity ${issuer} ${subject}`);
    const known = await findLinked(manager, person);
    const { user, link } = known
      ? { user: known, link: undefined }
      : await linkAccount(manager, caller, person, openings);
    const groups = await replaceGroups(manager, user.id, person.groups);
    await joinWorkspaces(manager, user, openings);
    // After joining, so that their new workspaces hear of it too.
    if (link) await auditAccount(manager, user, 'user.linked', { issuer, subject, ...link });
    if (groups) await auditAccount(manager, user, 'user.groupsChanged', groups);
    await auditAccount(manager, user, 'user.signedIn', { by: 'signOn' });
    // The new cookie takes the place of the one that this browser has.
    if (caller.identity?.sessionId) await manager.delete(Session, { id: caller.identity.sessionId });
    const session = await startSession(manager, caller, user.id, 'signOn');
    return { user, isRegrouped: groups !== undefined, session, revokedKeys: link?.revokedKeys ?? 0 };
  });
  caller.wakeups.notify(topics.access(user.id));
  if (isRegrouped) await announceGroups(caller, user.id);
  return admission;
}

async function findLinked(manager: EntityManager, { issuer, subject }: ProviderPerson): Promise<User | null> {
  const sql = 'SELECT user_id AS id FROM sign_on_identities WHERE issuer = $1 AND subject = $2';
  const [identity] = await runSql<{ id: string }>(manager, sql, [issuer, subject]);
  return identity ? manager.findOneBy(User, identity) : null;
}

async function linkAccount(
  manager: EntityManager,
  caller: Caller,
  { issuer, subject, email, isEmailVerified, name = '' }: ProviderPerson,
  { invitations, rules, hasBrokenRule }: Openings,
): Promise<{ user: User; link: Link }> {
  if (!email || !isEmail(email))
    throw new SignOnRefused('noEmail', `The provider gave no usable email for ${subject}.`);
  if (!isEmailVerified)
    throw new SignOnRefused(
      'unverified',
      `The provider does not vouch for ${email}. See docs/operating/sign-in.md for what it must send.`,
    );
  await takeLock(manager, `account ${email}`);
  const existing = await manager
    .createQueryBuilder(User, 'u')
    .addSelect('u.passwordHash')
    .where({ email })
    .setLock('for_no_key_update')
    .getOne();
  if (!existing && invitations.length + rules.size === 0)
    throw new SignOnRefused(
      hasBrokenRule ? 'workspace' : 'notInvited',
      `No invitation or rule lets ${email} join.`,
    );
  const line = firstLine(name) || firstLine(email);
  const user =
    existing ??
    (await manager.save(manager.create(User, { name: line, email, isOperator: false, isEmailProven: true })));
  const linked = await runSql(
    manager,
    'INSERT INTO sign_on_identities VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING issuer',
    [issuer, subject, user.id],
  );
  // The address has passed to someone new, who must not inherit the account.
  if (linked.length === 0)
    throw new SignOnRefused('otherPerson', `${email} is linked to another subject than ${subject}.`);
  const isDoubted = !user.isEmailProven && !user.isOperator;
  const ended = isDoubted
    ? await shutOutMaker(manager, caller, user)
    : { passwordEnded: false, revokedKeys: 0 };
  return { user, link: { isNewAccount: !existing, ...ended } };
}

/**
 * Whoever made the account may not be the owner of its address, and must not keep a way in now that the owner uses it.
 * Someone who is signed in to it as they sign on has shown that they are both, and keeps their keys.
 */
async function shutOutMaker(
  manager: EntityManager,
  { identity }: Caller,
  user: User,
): Promise<Omit<Link, 'isNewAccount'>> {
  await replacePassword(manager, user, null);
  await manager.update(User, { id: user.id }, { isEmailProven: true });
  const passwordEnded = Boolean(user.passwordHash);
  if (identity?.sessionId && identity.userId === user.id) return { passwordEnded, revokedKeys: 0 };
  // They could have named themselves as the stand-in for its approvals.
  await manager.delete(Absence, { userId: user.id });
  const { affected = 0 } = await manager.update(
    ApiKey,
    { userId: user.id, revokedAt: IsNull() },
    { revokedAt: new Date() },
  );
  return { passwordEnded, revokedKeys: affected };
}

/** Returns what changed, if anything did. */
async function replaceGroups(
  manager: EntityManager,
  userId: string,
  claimed: string[],
): Promise<{ added: string[]; removed: string[] } | undefined> {
  const read = async (): Promise<Set<string>> => {
    const sql = 'SELECT claims FROM claimed_groups WHERE user_id = $1';
    return new Set((await runSql<{ claims: string[] }>(manager, sql, [userId]))[0]?.claims);
  };
  const before = await read();
  await setClaimedGroups(manager, userId, claimed);
  const after = await read();
  const added = [...after].filter((group) => !before.has(group));
  const removed = [...before].filter((group) => !after.has(group));
  return added.length + removed.length > 0 ? { added, removed } : undefined;
}

/** An approval may have lost its last approver. */
async function announceGroups(caller: Caller, userId: string): Promise<void> {
  for (const { workspaceId } of await caller.db.manager.findBy(Membership, { userId })) {
    const actor = await findActor(caller.db.manager, workspaceId, userId);
    if (actor) await roleChangeHandlers.announce({ ...caller, actor });
  }
}
