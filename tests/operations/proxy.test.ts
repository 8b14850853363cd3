import { once } from 'node:events';
import dns from 'node:dns';
import { type AddressInfo, createServer } from 'node:net';
import { RequestRefused } from '@forge/clients';
import { freePort } from '@forge/host';
import { startProxy } from '../support/proxy-server';
import { failuresOf, post, testThroughProxy, through } from './through-proxy';

const at = testThroughProxy(startProxy);
afterEach(() => jest.restoreAllMocks());

test.each(['http', 'https'])('a proxy that is down has sent nothing by %s', async (scheme) => {
  through(`http://127.0.0.1:${await freePort()}`);
  expect((await failuresOf(`${scheme}://${at.api.host}`)).sent).toEqual([false, false]);
});

test('a proxy that hangs up may have passed a request on, but not one whose tunnel never opened', async () => {
  const rude = createServer((socket) => socket.once('data', () => socket.end()));
  await once(rude.listen(0, '127.0.0.1'), 'listening');
  through(`http://127.0.0.1:${(rude.address() as AddressInfo).port}`);
  expect((await failuresOf(at.api.url)).sent).toEqual([true, true]);
  expect((await failuresOf(`https://${at.api.host}`)).sent).toEqual([false, false]);
  rude.close();
});

test('a name that only the proxy can look up is left to it, unless it is a private one', async () => {
  jest.spyOn(dns.promises, 'lookup').mockRejectedValue(new Error('ENOTFOUND'));
  const url = (name: string) => `http://${name}:${new URL(at.api.url).port}/`;
  for (const name of ['wiki', 'wiki.internal', 'wiki.localhost.'])
    await expect(post(url(name), [])).rejects.toBeInstanceOf(RequestRefused);
  await post(url('api.example'), []);
  await post(url('wiki'), ['wiki']);
  expect(at.proxy.seen()).toEqual([`POST ${url('api.example')}`, `POST ${url('wiki')}`]);
});
