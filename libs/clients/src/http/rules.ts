import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { matchesHost } from '@forge/domain';
import { isValid, isValidCIDR, parse, parseCIDR } from 'ipaddr.js';

/** The rules or the limits stopped a request, and would stop it again. */
export class RequestRefused extends Error {}

/** Whether `entry`, an address or a CIDR range, includes `address`. */
export function includesAddress(entry: string, address: string): boolean {
  if (!isValid(address)) return false;
  const parsed = parse(address);
  if (isIP(entry)) return parse(entry).toNormalizedString() === parsed.toNormalizedString();
  if (!isValidCIDR(entry)) return false;
  const range = parseCIDR(entry);
  return range[0].kind() === parsed.kind() && parsed.match(range);
}

/** A URL's host without the brackets of an IPv6 address. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/**
 * Why `url` may not be reached at these addresses, if it may not.
 * `allowed` lists the private hosts, addresses and ranges that it may reach.
 */
export function refusalOf(url: URL, addresses: string[], allowed: string[]): RequestRefused | undefined {
  const named = allowed.some((pattern) => matchesHost(pattern, url));
  const permitted = (address: string): boolean => {
    const range = parse(address).range();
    if (range === 'unicast' || (named && range !== 'unspecified')) return true;
    return allowed.some((entry) => includesAddress(entry, address));
  };
  if (addresses.every(permitted)) return undefined;
  return new RequestRefused(
    `${url.host} is a private or loopback address. The operator can allow it in FORGE_OUTBOUND_ALLOW.`,
  );
}

/** Checks the very addresses that a socket connects to, so a name cannot change its answer in between. */
export function guardedLookup(url: URL, allowed: string[]): LookupFunction {
  return (hostname, options, done) =>
    lookup(hostname, options, (error, found, family) => {
      if (error) return done(error, found, family);
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
      done(refusalOf(url, addresses, allowed) ?? null, found, family);
    });
}
