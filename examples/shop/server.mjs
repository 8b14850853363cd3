// A shop to practise on, for the guides: `node examples/shop/server.mjs`.
// It needs nothing but Node, listens on this machine only, and forgets everything when it stops.
import { Buffer } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { description, ledger, operations } from './api.mjs';
import { signOnRoutes } from './sign-on.mjs';

/**
 * @typedef {{ url: URL, body: string, authorization: string }} Request
 * @typedef {{ status?: number, headers?: Record<string, string>, body?: unknown }} Reply
 * @typedef {Record<string, (request: Request) => Reply>} Routes
 */

const PORT = Number(process.env.SHOP_PORT ?? 4800);
const ADDRESS = `http://127.0.0.1:${PORT}`;
const API_KEY = 'practice-key';
const CLIENT = 'forge:practice-secret';
const TOKEN_SECONDS = 300;

/** @type {Map<string, number>} When each bearer token runs out. */
const tokens = new Map([[API_KEY, Infinity]]);

/** @type {(authorization: string) => boolean} OAuth percent-encodes the id and the secret inside Basic. */
const isClient = (authorization) =>
  decodeURIComponent(Buffer.from(authorization.replace('Basic ', ''), 'base64').toString()) === CLIENT;

/** @type {(request: Request) => Reply} */
function giveToken({ authorization }) {
  if (!isClient(authorization)) return { status: 401, body: { error: 'invalid_client' } };
  const token = randomUUID();
  tokens.set(token, Date.now() + TOKEN_SECONDS * 1000);
  return { body: { access_token: token, token_type: 'Bearer', expires_in: TOKEN_SECONDS } };
}

/** @type {Routes} Those that need no token. */
const openRoutes = {
  'GET /ledger': () => ({ body: `${ledger.join('\n') || 'Nothing has happened yet.'}\n` }),
  'GET /openapi.json': () => ({ body: description(ADDRESS) }),
  'POST /token': giveToken,
  ...signOnRoutes(ADDRESS, isClient),
};

/** @type {(method: string, request: Request) => Reply | Promise<Reply>} */
function answer(method, request) {
  const { pathname } = request.url;
  const open = openRoutes[`${method} ${pathname}`];
  if (open) return open(request);

  const [, id = ''] = /^\/\w+\/([^/]+)/.exec(pathname) ?? [];
  const operation = operations.find(
    (each) => each.method === method && each.path.replace('{id}', id) === pathname,
  );
  if (!operation) return { status: 404, body: { error: 'There is no such address. Try /ledger.' } };
  const expiry = tokens.get(request.authorization.replace('Bearer ', '')) ?? 0;
  if (expiry < Date.now()) return { status: 401, body: { error: 'The key or the token is wrong.' } };
  return operation.perform(id, JSON.parse(request.body || '{}'));
}

const server = createServer(async (incoming, response) => {
  /** @type {Reply} */
  let reply;
  try {
    reply = await answer(incoming.method ?? '', {
      url: new URL(incoming.url ?? '/', ADDRESS),
      body: await text(incoming),
      authorization: incoming.headers.authorization ?? '',
    });
  } catch (error) {
    reply = { status: 400, body: { error: error.message } };
  }
  const { status = 200, headers, body = '' } = reply;
  const isText = typeof body === 'string';
  response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers });
  response.end(isText ? body : JSON.stringify(body));
});

server.on('error', (error) => {
  console.error(`The practice shop cannot listen at ${ADDRESS} (${error.code}). Is it running already?`);
  process.exitCode = 1;
});
server.listen(PORT, '127.0.0.1', () => console.log(`The practice shop is open at ${ADDRESS}`));
