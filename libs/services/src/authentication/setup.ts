import { ForgeError } from '@forge/domain';
import { readSetupLink, writeOperatorKey, writeSetupLink } from '@forge/host';
import { type EntityManager, IsNull } from 'typeorm';
import { auditAccount, type NewSession, startSession } from '../access/accounts';
import type { Caller } from '../access/caller';
import { SetupLink, User } from '../access/entities';
import { hashPassword, requireEmail } from '../access/passwords';
import { hashToken, newToken } from '../access/tokens';
import { foundWorkspace } from '../access/workspaces';
import { requireLine } from '../platform/input';
import { takeLock } from '../platform/locks';
import type { Platform } from '../platform/platform';
import { issueApiKey } from './api-keys';

interface SetupInput {
  token: string;
  name: string;
  email: string;
  password: string;
}

/** Runs at every start of the API. Returns the set-up link, for as long as the operator has no password. */
export function bootstrap({ db, settings }: Platform): Promise<string | null> {
  return db.transaction(async (manager) => {
    await takeLock(manager, 'setup');
    if (!(await manager.existsBy(User, { isOperator: true }))) {
      const operator = await manager.save(manager.create(User, { name: 'Operator', isOperator: true }));
      const owner = await foundWorkspace(manager, operator.id, 'Default');
      const { key } = await issueApiKey(manager, owner, { label: 'Command line', role: 'owner' });
      // Before the commit: a crash in between then costs a key that never worked, not the only one that does.
      writeOperatorKey(settings.home, key);
    }
    const token = (await awaitsSetup(manager)) ? await setupToken(manager, settings.home) : null;
    const link = token && `${settings.publicUrl}/setup#${token}`;
    writeSetupLink(settings.home, link);
    return link;
  });
}

export function isSetupRequired({ db }: Platform): Promise<boolean> {
  return awaitsSetup(db.manager);
}

export async function completeSetup(caller: Caller, input: SetupInput): Promise<NewSession> {
  const { db, settings } = caller;
  await requireSetupToken(db.manager, input.token);
  const profile = { name: requireLine(input.name, 'name'), email: requireEmail(input.email) };
  const passwordHash = await hashPassword(settings, input.password);
  const session = await db.transaction(async (manager) => {
    await takeLock(manager, 'setup');
    await requireSetupToken(manager, input.token);
    await takeLock(manager, `account ${profile.email}`);
    if (await manager.existsBy(User, { email: profile.email })) {
      throw new ForgeError('CONFLICT', 'Another account already has that email.', { field: 'email' });
    }
    const { id } = await manager.findOneByOrFail(User, { isOperator: true });
    await manager.update(User, { id }, { ...profile, passwordHash });
    await manager.deleteAll(SetupLink);
    await auditAccount(manager, { id, ...profile }, 'user.setUp');
    return startSession(manager, caller, id, settings.passwords ? 'password' : 'link');
  });
  writeSetupLink(settings.home, null);
  return session;
}

function awaitsSetup(manager: EntityManager): Promise<boolean> {
  return manager.existsBy(User, { isOperator: true, passwordHash: IsNull() });
}

async function setupToken(manager: EntityManager, home: string): Promise<string> {
  const known = readSetupLink(home)?.split('#')[1];
  if (known && (await manager.existsBy(SetupLink, { tokenHash: hashToken(known) }))) return known;
  const token = newToken();
  await manager.insert(SetupLink, { tokenHash: hashToken(token) });
  return token;
}

async function requireSetupToken(manager: EntityManager, token: string): Promise<void> {
  if (await manager.existsBy(SetupLink, { tokenHash: hashToken(token) })) return;
  throw new ForgeError(
    'NOT_FOUND',
    (await awaitsSetup(manager))
      ? 'This set-up link is not valid. Use the whole link that Forge printed when it started.'
      : 'Forge is already set up. Sign in instead.',
  );
}
