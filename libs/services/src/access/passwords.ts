import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { ForgeError, LIMITS } from '@forge/domain';
import type { Settings } from '@forge/host';
import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { refundThrottle, throttle } from '../platform/throttle';
import { User } from './entities';

/** Stored with each hash, so that it can be raised later. */
interface Cost {
  N: number;
  r: number;
  p: number;
}

export type PasswordSettings = Pick<Settings, 'passwordCost'>;

interface PasswordAttempt {
  email: string;
  password: string;
  /** The network address that it came from. */
  address: string;
}

export function isEmail(text: string): boolean {
  return text.length <= 254 && z.email().safeParse(text).success;
}

export function requireEmail(text: string): string {
  const email = text.trim().toLowerCase();
  if (isEmail(email)) return email;
  throw new ForgeError('BAD_INPUT', 'That is not an email address.', { field: 'email' });
}

export async function hashPassword(
  settings: PasswordSettings,
  password: string,
  field: string = 'password',
): Promise<string> {
  const { minPasswordLength: min, maxPasswordLength: max } = LIMITS;
  if (password.length < min || password.length > max) {
    throw new ForgeError('BAD_INPUT', `A password needs ${min} to ${max} characters.`, { field });
  }
  const salt = randomBytes(16).toString('base64');
  const cost = costOf(settings);
  return formatHash(cost, salt, await derive(password, salt, cost));
}

export function signInCounter(email: string): string {
  return `sign-in as ${email}`;
}

/** The user whose email and password these are. An unknown email takes as long, and is throttled the same. */
export async function checkPassword(
  { db, settings }: Platform,
  attempt: PasswordAttempt,
): Promise<User | null> {
  requirePasswords(settings);
  const email = requireEmail(attempt.email);
  const counters = [
    { key: `sign-in from ${attempt.address}`, max: LIMITS.signInFailuresPerAddress },
    { key: signInCounter(email), max: LIMITS.signInFailures },
  ];
  // Counted first and refunded on success, so that a burst of guesses cannot outrun the count.
  for (const { key, max } of counters) {
    await throttle(db.manager, key, { max, windowMs: LIMITS.signInWindowMs }, 'wrong passwords');
  }
  const query = db.manager.createQueryBuilder(User, 'u').addSelect('u.passwordHash');
  const user = await query.where({ email }).getOne();
  const stored = user?.passwordHash ?? formatHash(costOf(settings), '', Buffer.alloc(32));
  if (!(await matches(attempt.password, stored)) || !user) return null;
  for (const { key } of counters) await refundThrottle(db.manager, key);
  return user;
}

/** For the transaction that acts on `checkPassword`'s answer: a reset in between must not be outrun. */
export async function holdPassword(manager: EntityManager, { id, passwordHash }: User): Promise<void> {
  const sql = 'SELECT FROM users WHERE id = $1 AND password_hash = $2 FOR NO KEY UPDATE';
  if ((await runSql(manager, sql, [id, passwordHash])).length === 0)
    throw new ForgeError('UNAUTHENTICATED', 'The password has just been changed.');
}

export function requirePasswords({ passwords }: Pick<Settings, 'passwords'>): void {
  if (!passwords) throw new ForgeError('FORBIDDEN', 'Passwords are turned off here. Use single sign-on.');
}

function costOf({ passwordCost }: PasswordSettings): Cost {
  return { N: 2 ** passwordCost, r: 8, p: 3 };
}

function formatHash({ N, r, p }: Cost, salt: string, key: Buffer): string {
  return ['scrypt', N, r, p, salt, key.toString('base64')].join('$');
}

async function matches(password: string, stored: string): Promise<boolean> {
  const [, N, r, p, salt = '', hash = ''] = stored.split('$');
  const derived = await derive(password, salt, { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(hash, 'base64'));
}

function derive(password: string, salt: string, cost: Cost): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    scrypt(password.normalize('NFKC'), salt, 32, options, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}
