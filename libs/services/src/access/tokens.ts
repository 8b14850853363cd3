import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Settings } from '@forge/host';

export function newToken(prefix: string = ''): string {
  return prefix + randomBytes(32).toString('base64url');
}

/** Tokens are random and long, so a fast hash is enough. */
export function hashToken(token: string): string {
  return createHash('sha256').update(token).digest('base64url');
}

/** A token that needs no storing, as only this installation can work it out from its subject. */
export function derivedToken({ secretKey }: Settings, subject: string): string {
  return createHmac('sha256', secretKey).update(subject).digest('base64url');
}

export function isDerivedToken(settings: Settings, subject: string, token: string): boolean {
  const [given, right] = [Buffer.from(token), Buffer.from(derivedToken(settings, subject))];
  return given.length === right.length && timingSafeEqual(given, right);
}

export function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * 24 * 3600 * 1000);
}
