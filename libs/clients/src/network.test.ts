import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { patientRequester, RequestRefused } from './network';

const seen: string[] = [];
const server = createServer((request, response) => {
  seen.push(request.url ?? '');
  if (request.url === '/moved') response.writeHead(307, { location: '/there' });
  response.end('hello');
});
let port: number;
const get = (url: string, allowed?: string[]) =>
  patientRequester({}, allowed)(new URL(url), { method: 'GET' });

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  ({ port } = server.address() as AddressInfo);
});
beforeEach(() => void (seen.length = 0));
afterAll(() => void server.close().closeAllConnections());

test.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]'])('a guarded request refuses %s', async (host) => {
  await expect(get(`http://${host}:${port}/`, [])).rejects.toBeInstanceOf(RequestRefused);
  expect(seen).toEqual([]);
});

test.each([
  ['127.0.0.1', '127.0.0.1'],
  ['127.0.0.1', '127.0.0.0/8'],
  ['localhost', 'localhost'],
])('a guarded request reaches %s when %s is allowed', async (host, entry) => {
  const response = await get(`http://${host}:${port}/`, [entry]);
  expect(await response.body.text()).toBe('hello');
});

test('a guarded request follows no redirect', async () => {
  const response = await get(`http://127.0.0.1:${port}/moved`, ['127.0.0.1']);
  expect([response.statusCode, seen]).toEqual([307, ['/moved']]);
});

test("a request to the operator's address follows a redirect", async () => {
  const response = await get(`http://127.0.0.1:${port}/moved`);
  expect([await response.body.text(), seen]).toEqual(['hello', ['/moved', '/there']]);
});
