import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { guardedFetch, RequestRefused } from './network';

const seen: string[] = [];
const server = createServer((request, response) => {
  seen.push(request.url ?? '');
  if (request.url === '/moved') response.writeHead(307, { location: '/there' });
  response.end('hello');
});
let port: number;

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  ({ port } = server.address() as AddressInfo);
});
beforeEach(() => void (seen.length = 0));
afterAll(() => void server.close().closeAllConnections());

test.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'])('a guarded fetch refuses %s', async (host) => {
  await expect(guardedFetch([], {})(`http://${host}:${port}/`)).rejects.toBeInstanceOf(RequestRefused);
  expect(seen).toEqual([]);
});

test.each([
  ['127.0.0.1', '127.0.0.1'],
  ['127.0.0.1', '127.0.0.0/8'],
  ['localhost', 'localhost'],
])('a guarded fetch reaches %s when %s is allowed', async (host, entry) => {
  const response = await guardedFetch([entry], {})(`http://${host}:${port}/`);
  expect(await response.text()).toBe('hello');
});

test('a guarded fetch follows no redirect', async () => {
  const response = await guardedFetch(['127.0.0.1'], {})(`http://127.0.0.1:${port}/moved`);
  expect([response.status, seen]).toEqual([307, ['/moved']]);
});
