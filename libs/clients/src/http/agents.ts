import type { Agent } from 'node:http';
import { isIP } from 'node:net';
import { matchesHost } from '@forge/domain';
import { useAgent } from 'request-filtering-agent';

/**
 * An agent that checks the address to which it is about to connect, after DNS. `allowed` lists the private
 * hosts, addresses and ranges that it may reach. It keeps no connection open: one that had gone stale would
 * leave the next request's outcome unknown.
 */
export function agentFor(url: URL, allowed: string[]): Agent {
  const named = allowed.some((pattern) => matchesHost(pattern, url));
  return useAgent(url.href, {
    keepAlive: false,
    allowPrivateIPAddress: named,
    allowIPAddressList: allowed.filter((entry) => isIP(entry.replace(/\/\d+$/, ''))),
  });
}

/** The library's errors have no class or code. */
export function wasFiltered(error: unknown): boolean {
  return error instanceof Error && /^DNS lookup .* is not allowed\./.test(error.message);
}
