import { isValid, isValidCIDR, parse, parseCIDR } from 'ipaddr.js';

/** A URL's host, without the brackets of an IPv6 address or a name's final dot. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '');
}

/** Whether `entry`, an address or a CIDR range, includes `address`. */
export function includesAddress(entry: string, address: string): boolean {
  if (!isValid(address)) return false;
  const parsed = parse(address);
  if (isValid(entry)) return parse(entry).toNormalizedString() === parsed.toNormalizedString();
  if (!isValidCIDR(entry)) return false;
  const range = parseCIDR(entry);
  return range[0].kind() === parsed.kind() && parsed.match(range);
}

export function isLoopback(url: URL): boolean {
  const host = bareHost(url);
  if (!isValid(host)) return /(^|\.)localhost$/.test(host);
  return ['loopback', 'unspecified'].includes(parse(host).range());
}
