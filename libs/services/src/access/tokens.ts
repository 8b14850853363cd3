import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { type KeySettings, keysOf } from '../platform/cipher';
import type { Platform } from '../platform/platform';
import { keysFor, type Row } from '../platform/secret-keys';

export function newToken(prefix: string = ''): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** Tokens are random and long, so a fast hash is enough. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('base64url');
}

/** A token that needs no storing, as only this installation can work it out from its subject. */
export function derivedToken(settings: KeySettings, subject: string): string {
  return tokenUnder(settings.secretKeys().current, subject);
}

/** For a token that is used soon: it ends when its key is dropped. */
function isDerivedToken(settings: KeySettings, subject: string, token: string): boolean {
  return keysOf(settings).some((key) => isTokenUnder(key, subject, token));
}

/** For a token that others keep: it outlives its key, if the row that it opens is older than the rotation. */
export async function isLastingToken(
  { db, settings }: Platform,
  subject: string,
  token: string,
  row: Row,
): Promise<boolean> {
  if (isDerivedToken(settings, subject, token)) return true;
  return (await keysFor(db.manager, settings, row)).some((key) => isTokenUnder(key, subject, token));
}

function tokenUnder(key: string, subject: string): string {
  return createHmac('sha256', key).update(subject).digest('base64url');
}

function isTokenUnder(key: string, subject: string, token: string): boolean {
  const [given, right] = [Buffer.from(token), Buffer.from(tokenUnder(key, subject))];
  return given.length === right.length && timingSafeEqual(given, right);
}

export function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * 24 * 3600 * 1000);
}
