import { createHmac, timingSafeEqual } from 'node:crypto';
import type { Settings } from '@forge/host';

/** An event of a run and of its retries, which reuse the steps that handed the address out. */
export interface EventAddress {
  firstTryId: string;
  name: string;
}

/** Derived and not stored, so that it exists before any step has run. */
function tokenOf({ secretKey }: Settings, { firstTryId, name }: EventAddress): string {
  return createHmac('sha256', secretKey).update(`event/${firstTryId}/${name}`).digest('base64url');
}

export function eventUrl(settings: Settings, address: EventAddress): string {
  return `${settings.publicUrl}/hooks/events/${address.firstTryId}/${address.name}/${tokenOf(settings, address)}`;
}

export function isEventToken(settings: Settings, address: EventAddress, token: string): boolean {
  const [given, right] = [Buffer.from(token), Buffer.from(tokenOf(settings, address))];
  return given.length === right.length && timingSafeEqual(given, right);
}
