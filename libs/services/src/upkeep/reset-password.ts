import { ForgeError } from '@forge/domain';
import type { DataSource } from 'typeorm';
import { auditAccount } from '../access/accounts';
import { Session, User } from '../access/entities';
import { hashPassword, type PasswordSettings, signInCounter } from '../access/passwords';
import { newToken } from '../access/tokens';
import { clearThrottle } from '../platform/throttle';

/** For whoever can reach the database, and by default for the operator. It signs the person out everywhere. */
export async function resetPassword(
  db: DataSource,
  settings: PasswordSettings,
  given?: string,
): Promise<{ email: string; password: string }> {
  const user = await db.manager.findOneBy(
    User,
    given ? { email: given.trim().toLowerCase() } : { isOperator: true },
  );
  if (!user?.email) {
    const why = given
      ? `Nobody has the email ${given}.`
      : 'The first account is not set up yet: use the link that Forge prints as it starts.';
    throw new ForgeError('NOT_FOUND', why);
  }
  const { id, email } = user;
  const password = newToken().slice(0, 24);
  const passwordHash = await hashPassword(settings, password);
  await db.transaction(async (manager) => {
    await manager.update(User, { id }, { passwordHash });
    await manager.delete(Session, { userId: id });
    await clearThrottle(manager, signInCounter(email));
    await auditAccount(manager, user, 'user.passwordReset');
  });
  return { email, password };
}
