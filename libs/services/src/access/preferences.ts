import { ForgeError, formatLimit, type Json, type JsonObject, LIMITS, utf8Length } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireLine } from '../platform/input';
import { runSql } from '../platform/sql';
import { type Caller, requireIdentity } from './caller';

async function read(
  manager: EntityManager,
  userId: string,
  lock: '' | 'FOR NO KEY UPDATE' = '',
): Promise<JsonObject> {
  const [user] = await runSql<{ preferences: JsonObject }>(
    manager,
    `SELECT preferences FROM users WHERE id = $1 ${lock}`,
    [userId],
  );
  return user?.preferences ?? {};
}

/** The console's choices, such as cards or a table. They follow the person, in every workspace. */
export function getPreferences(caller: Caller): Promise<JsonObject> {
  return read(caller.db.manager, requireIdentity(caller).userId);
}

/** Null removes it. */
export function setPreference(caller: Caller, key: string, value: Json): Promise<JsonObject> {
  const { userId } = requireIdentity(caller);
  const name = requireLine(key, 'key');
  return caller.db.transaction(async (manager) => {
    const merged = { ...(await read(manager, userId, 'FOR NO KEY UPDATE')), [name]: value };
    const preferences = Object.fromEntries(Object.entries(merged).filter(([, each]) => each !== null));
    const text = JSON.stringify(preferences);
    if (utf8Length(text) > LIMITS.preferencesBytes) {
      throw new ForgeError(
        'TOO_LARGE',
        `Preferences may come to at most ${formatLimit(LIMITS.preferencesBytes)}.`,
      );
    }
    await runSql(manager, 'UPDATE users SET preferences = $2 WHERE id = $1', [userId, text]);
    return preferences;
  });
}
