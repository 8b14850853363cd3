import { bareHost, includesAddress, isLoopback } from './addresses';

/** What `http_proxy`, `https_proxy` and `no_proxy` say. */
export interface Proxies {
  http?: string;
  https?: string;
  /** In lower case. */
  except: string[];
}

/** An entry is `*`, an address, a CIDR range or a domain with its subdomains, and may end with a port. */
function isExcepted(entry: string, url: URL): boolean {
  const host = bareHost(url);
  if (entry === '*' || includesAddress(entry, host)) return true;
  const [, name = '', port] = /^(?:\*?\.|\[)?(.*?)[\].]?(?::(\d+))?$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  return host === name || host.endsWith(`.${name}`);
}

/** The proxy that a request goes through, if any. */
export function proxyFor(url: URL, proxies: Proxies): URL | undefined {
  const address = url.protocol === 'https:' ? proxies.https : proxies.http;
  if (!address || proxies.except.some((entry) => isExcepted(entry, url))) return undefined;
  const proxy = new URL(address);
  // A proxy on another machine would take a loopback address for its own.
  return isLoopback(url) && !isLoopback(proxy) ? undefined : proxy;
}
