import type { RequestOptions } from 'node:https';
import { checkServerIdentity } from 'node:tls';
import { bareHost, type Proxies, proxyFor } from '@forge/domain';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { type buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { guardedLookup, requireReachable } from './rules';

// How a request reaches its host: directly or through the proxy, and under the rules if `allowed` is given.

let proxies: Proxies = { except: [] };

/** Called once, before the process makes any request. */
export function setProxies(given: Proxies): void {
  proxies = given;
}

export function isProxied(url: URL): boolean {
  return proxyFor(url, proxies) !== undefined;
}

/** The proxy could not be reached or turned the request away, so the host has seen nothing of it. */
export class NotPassedOn extends Error {
  static answered(status: number | string): NotPassedOn {
    const advice = String(status) === '407' ? '. Its address needs the right user name and password' : '';
    return new NotPassedOn(`the proxy answered ${status}${advice}`);
  }
}

/** For `node:http`. No connection is kept: one that had gone stale would leave the next outcome unknown. */
export async function routeTo(url: URL, allowed: string[], signal: AbortSignal): Promise<RequestOptions> {
  const proxy = proxyFor(url, proxies);
  if (!proxy) return { agent: false, lookup: guardedLookup(url, allowed) };
  await requireReachable(url, allowed);
  if (url.protocol === 'http:') {
    // In full, or the agent would read a path that starts with // as another host.
    return { agent: new HttpProxyAgent(proxy, { signal }), path: url.origin + url.pathname + url.search };
  }
  return {
    agent: new HttpsProxyAgent(proxy, { signal }),
    // For a host that is an address, the agent would have the certificate checked against the proxy's name.
    checkServerIdentity: (_name, certificate) => checkServerIdentity(bareHost(url), certificate),
  };
}

/** For `fetch`: the connections to one origin. */
export function poolFor(origin: URL, options: Pool.Options, allowed?: string[]): Dispatcher {
  const proxy = proxyFor(origin, proxies);
  if (!proxy)
    return new Pool(origin, { ...options, connect: { lookup: allowed && guardedLookup(origin, allowed) } });

  const throughProxy = (connect: buildConnector.connector): buildConnector.connector => {
    return (target, done) =>
      connect(target, (...result) => (result[0] ? done(notPassedOn(result[0]), null) : done(...result)));
  };
  return new ProxyAgent({
    uri: proxy.href,
    // Most proxies open a tunnel to port 443 alone, so plain HTTP is forwarded.
    proxyTunnel: false,
    factory: (to, { connect }: Pool.Options) =>
      new Pool(to, { ...options, connect: throughProxy(connect as buildConnector.connector) }),
  });
}

function notPassedOn(error: Error): NotPassedOn {
  const status = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
  const reason = error.message || (error as NodeJS.ErrnoException).code;
  return status ? NotPassedOn.answered(status) : new NotPassedOn(`${reason} (through the proxy)`);
}
