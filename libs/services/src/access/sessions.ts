import { LIMITS } from '@forge/domain';
import { type FindOptionsWhere, MoreThan, Not } from 'typeorm';
import { notFound, requireId } from '../platform/input';
import { oneRow } from '../platform/sql';
import { topics } from '../platform/topics';
import { auditAccount } from './accounts';
import { type Caller, requireSession } from './caller';
import { Session, User } from './entities';

interface OwnAccount {
  /** One that they could sign in with now. */
  hasPassword: boolean;
  /** To the sign-on provider that is set up now. */
  isLinked: boolean;
  /** This one first, and then the latest in use. */
  sessions: (Session & { isCurrent: boolean })[];
}

export async function getAccount(caller: Caller): Promise<OwnAccount> {
  const { userId, sessionId } = requireSession(caller);
  const { db, settings } = caller;
  const ways = await oneRow<Omit<OwnAccount, 'sessions'>>(
    db.manager,
    `SELECT $2 AND password_hash IS NOT NULL AS "hasPassword",
       EXISTS (SELECT FROM sign_on_identities WHERE user_id = $1 AND rtrim(issuer, '/') = rtrim($3, '/')) AS "isLinked"
     FROM users WHERE id = $1`,
    [userId, settings.passwords, settings.signOn?.issuer ?? null],
  );
  const sessions = await db.manager
    .createQueryBuilder(Session, 's')
    .where({
      userId,
      expiresAt: MoreThan(new Date()),
      ...(!settings.passwords && { method: Not('password') }),
    })
    .orderBy('s.id = :sessionId', 'DESC')
    .addOrderBy('s.lastSeenAt', 'DESC')
    .setParameters({ sessionId })
    .limit(LIMITS.sessionsListed)
    .getMany();
  return {
    ...ways,
    sessions: sessions.map((session) => ({ ...session, isCurrent: session.id === sessionId })),
  };
}

export async function endSession(caller: Caller, input: { id: string }): Promise<void> {
  requireSession(caller);
  if ((await endSessions(caller, { id: requireId(input.id, 'session') })) === 0) throw notFound('session');
}

/** Returns how many there were. */
export async function endOtherSessions(caller: Caller): Promise<number> {
  return endSessions(caller, { id: Not(requireSession(caller).sessionId) });
}

async function endSessions(caller: Caller, which: FindOptionsWhere<Session>): Promise<number> {
  const { userId } = requireSession(caller);
  const ended = await caller.db.transaction(async (manager) => {
    const count = (await manager.delete(Session, { ...which, userId })).affected ?? 0;
    const user = await manager.findOneByOrFail(User, { id: userId });
    if (count > 0) await auditAccount(manager, user, 'user.sessionsEnded', { count });
    return count;
  });
  // Their subscriptions wake, find the session gone, and end.
  caller.wakeups.notify(topics.access(userId));
  return ended;
}
