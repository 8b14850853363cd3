import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { isLoopback, type Proxies, proxyFor } from '@forge/domain';

/** For a service of the installation itself, such as its API. One on this machine is always reached directly. */
export async function agentFor(url: URL, proxies: Proxies): Promise<HttpAgent> {
  const proxy = isLoopback(url) ? undefined : proxyFor(url, proxies);
  const secure = url.protocol === 'https:';
  if (!proxy) return secure ? new HttpsAgent() : new HttpAgent();
  return secure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy);
}
