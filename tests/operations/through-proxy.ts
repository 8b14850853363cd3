import { freePort } from '@forge/host';
import { RequestRefused, sendHttp, setProxies } from '@forge/clients';
import { neverConnected, patientFetch, patientRequester, reasonOf } from '../../libs/clients/src/network';
import { type HttpServer, startHttpServer } from '../support/http-server';
import { PROXY_LOGIN, type ProxyServer } from '../support/proxy-server';

export function post(url: string, allowed = ['127.0.0.1']) {
  const { signal } = new AbortController();
  return sendHttp({
    method: 'POST',
    url: new URL(url),
    headers: {},
    body: 'pay',
    allowed,
    signal,
    timeoutMs: 20_000,
  });
}

export const through = (proxy: string, except: string[] = []) =>
  setProxies({ http: proxy, https: proxy, except });

/** Whether an HTTP step and a fetch each take a failed POST for one that may have been sent, and why it failed. */
export async function failuresOf(url: string) {
  const step = await post(url).catch((error) => error);
  const fetched = await patientFetch({})(url, { method: 'POST', body: 'pay' }).catch((error) => error);
  return { sent: [step.sent, !neverConnected(fetched)], reasons: [step.message, reasonOf(fetched)] };
}

/** What holds through any proxy. */
export function testThroughProxy(start: () => Promise<ProxyServer>) {
  const at = {} as { proxy: ProxyServer; api: HttpServer };
  beforeEach(async () => {
    at.proxy = await start();
    at.api = await startHttpServer(({ body }) => ({ body: `got ${body}` }));
    through(at.proxy.url);
  });
  afterEach(() => Promise.all([at.proxy.close(), at.api.close()]));

  test('requests go through the proxy, whose password the host never sees', async () => {
    const url = `${at.api.url}//twice/a?b=c`;
    expect(String((await post(url)).body)).toBe('got pay');
    const init = { method: 'POST', body: 'it' };
    expect(await (await patientFetch({})(url, init)).text()).toBe('got it');
    expect(await (await patientRequester({}, ['127.0.0.1'])(new URL(url), init)).body.text()).toBe('got it');
    expect(at.proxy.seen()).toEqual(Array(3).fill(`POST ${url}`));
    expect(at.api.requests.map(({ headers }) => headers['proxy-authorization'])).toEqual(
      Array(3).fill(undefined),
    );
  });

  test('no_proxy is reached directly, under the same rules', async () => {
    through(at.proxy.url, ['127.0.0.0/8']);
    await post(at.api.url);
    await patientFetch({})(at.api.url);
    await expect(post(at.api.url, [])).rejects.toBeInstanceOf(RequestRefused);
    expect([at.api.requests.length, at.proxy.seen()]).toEqual([2, []]);
  });

  test.each(['http://127.0.0.1', 'https://127.0.0.1', 'http://localhost', 'http://[::ffff:127.0.0.1]'])(
    '%s stays refused, though the proxy could reach it',
    async (host) => {
      const url = `${host}:${new URL(at.api.url).port}`;
      await expect(post(url, [])).rejects.toBeInstanceOf(RequestRefused);
      await expect(patientRequester({}, [])(new URL(url), { method: 'GET' })).rejects.toBeInstanceOf(
        RequestRefused,
      );
      expect(at.proxy.seen()).toEqual([]);
    },
  );

  test('a tunnel that does not open has sent nothing', async () => {
    expect(await failuresOf(`https://127.0.0.1:${await freePort()}`)).toEqual({
      sent: [false, false],
      reasons: Array(2).fill(expect.stringMatching(/the proxy answered 50\d/)),
    });
  });

  test.each(['http', 'https'])('a proxy that wants a password has sent nothing by %s', async (scheme) => {
    through(at.proxy.url.replace(`${PROXY_LOGIN.user}:${PROXY_LOGIN.password}@`, ''));
    expect(await failuresOf(`${scheme}://${at.api.host}`)).toEqual({
      sent: [false, false],
      reasons: Array(2).fill(expect.stringContaining('407')),
    });
    expect(at.api.requests).toEqual([]);
  });

  test('TLS that fails inside the tunnel has sent nothing', async () => {
    expect((await failuresOf(`https://${at.api.host}`)).sent).toEqual([false, false]);
  });

  return at;
}
