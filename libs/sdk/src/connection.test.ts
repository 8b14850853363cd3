import { inspect } from 'node:util';
import { ExactNumber, parseJson } from '@forge/domain';
import fc from 'fast-check';
import { type HttpHandler, type HttpServer, startHttpServer } from '../../../tests/support/http-server';
import { Connection } from './connection';
import { encode } from './encode';
import type { ClientOptions } from './types';

const [QUERY, MUTATION] = ['query { ok }', 'mutation { ok }'];

const ok: HttpHandler = () => ({ body: { data: { ok: true } } });
const hangUp: HttpHandler = (_, response) => void response.destroy();
const cutShort: HttpHandler = (_, response) =>
  void response.writeHead(200, { 'content-length': '99' }).write('{"data":', () => response.destroy());
const page = (status: number) => () => ({ status, body: '<html>' });
const refuse = (code: string) => () => ({
  body: { errors: [{ message: 'No.', extensions: { code, details: { field: 'name' } } }] },
});

let server: HttpServer | undefined;
afterEach(() => server?.close());

/** Each request gets the next answer, and then the last. */
async function connect(answers: HttpHandler[], options: ClientOptions = {}) {
  let count = 0;
  server = await startHttpServer((...args) => answers[Math.min(count++, answers.length - 1)]!(...args));
  const connection = new Connection({ url: `${server.url}/graphql/`, key: ' forge_a\n', ...options });
  return { connection, requests: server.requests };
}

it.each([
  ['a lost reply', hangUp],
  ['half a reply', cutShort],
  ["a proxy's 502", page(502)],
  ["a proxy's 429", page(429)],
  ['INTERNAL', refuse('INTERNAL')],
  ['UNAVAILABLE', refuse('UNAVAILABLE')],
])('sends a change again after %s, under the same key, and the next under another', async (_, failure) => {
  const onRetry = jest.fn();
  const { connection, requests } = await connect([failure, ok], { onRetry });
  expect(await connection.send(MUTATION, {}, {})).toEqual({ ok: true });
  await connection.send(MUTATION, {}, {});
  const [first, repeat, next] = requests.map(({ headers }) => headers['idempotency-key']);
  expect([first, first === repeat, first === next]).toEqual([expect.any(String), true, false]);
  expect(requests[0]).toMatchObject({ path: '/graphql', headers: { authorization: 'Bearer forge_a' } });
  expect(onRetry).toHaveBeenCalledTimes(1);
});

it.each([
  [refuse('BAD_INPUT'), { code: 'BAD_INPUT', message: 'No.', details: { field: 'name' } }],
  [refuse('RATE_LIMITED'), { code: 'RATE_LIMITED' }],
  [refuse('UNAUTHENTICATED'), { message: expect.stringContaining('refused the key') }],
  [page(404), { code: 'UNREACHABLE', message: expect.stringContaining("is not Forge's (HTTP 404)") }],
])('gives up at once on a refusal or a wrong address (%#)', async (answer, error) => {
  const { connection, requests } = await connect([answer]);
  await expect(connection.send(MUTATION, {}, {})).rejects.toMatchObject({ ...error, mayBeDone: false });
  expect(requests).toHaveLength(1);
});

it('says that a change may have been made, though a later attempt was refused', async () => {
  const { connection } = await connect([hangUp, refuse('FORBIDDEN')]);
  await expect(connection.send(MUTATION, {}, {})).rejects.toMatchObject({
    code: 'FORBIDDEN',
    mayBeDone: true,
    message: expect.stringContaining('may have been made'),
  });
});

it('repeats a change that is not repeatable only while nothing can have come of it', async () => {
  const { connection, requests } = await connect([refuse('UNAVAILABLE'), hangUp, ok]);
  const sending = connection.send(`# A comment\n${MUTATION}`, {}, { isRepeatable: false });
  await expect(sending).rejects.toMatchObject({ code: 'UNREACHABLE', mayBeDone: true });
  expect(requests).toHaveLength(2);
});

it('stops at its deadline, unless it is waiting on a Forge that has answered before', async () => {
  const { connection } = await connect([hangUp, ok, hangUp, page(404), ok], { retryForMs: 0 });
  const ask = connection.patiently(undefined);
  await expect(ask(QUERY, {})).rejects.toMatchObject({ code: 'UNREACHABLE', mayBeDone: false });
  expect([await ask(QUERY, {}), await ask(QUERY, {})]).toEqual([{ ok: true }, { ok: true }]);
});

it.each(['before', 'during a request', 'between attempts'])(
  'throws the reason of an abort %s',
  async (when) => {
    const [controller, reason] = [new AbortController(), new Error('Enough')];
    const abort = () => controller.abort(reason);
    const { connection, requests } = await connect([when === 'between attempts' ? hangUp : abort], {
      onRetry: abort,
    });
    if (when === 'before') abort();
    await expect(connection.send(MUTATION, {}, { signal: controller.signal })).rejects.toBe(reason);
    expect(requests).toHaveLength(when === 'before' ? 0 : 1);
  },
);

it.each([
  [{ url: 'localhost:4700' }, 'Give `url`'],
  [{ key: '' }, 'Give `key`'],
  [{ key: '“forge_a”' }, 'a character that no key has'],
  [{ retryForMs: NaN }, '`retryForMs`'],
])('refuses the options %o', (options, message) => {
  expect(() => new Connection({ url: 'http://127.0.0.1', key: 'forge_a', ...options })).toThrow(message);
});

describe('a value', () => {
  it('keeps every digit, and all else as JSON has it', () => {
    const values = fc.tuple(fc.bigInt(), fc.jsonValue());
    const check = fc.property(values, ([big, other]) => {
      const text = encode([big, new ExactNumber(`${big}.000000000000000000001`), other]);
      expect(text).toBe(`[${big},${big}.000000000000000000001,${JSON.stringify(other)}]`);
      expect(encode(parseJson(text) as object)).toBe(text);
    });
    fc.assert(check, { seed: 1 });
  });

  it.each(
    [NaN, -Infinity, new Map(), new Set(), Promise.resolve(), () => 1].map((bad) => [inspect(bad), bad]),
  )('is refused if it holds %s', (_, bad) => {
    expect(() => encode({ vars: { amount: bad } })).toThrow(/^"amount" is .*, which JSON cannot hold/);
  });
});
