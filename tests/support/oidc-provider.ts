import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { runInThisContext } from 'node:vm';
import type {
  Adapter,
  AdapterPayload,
  ClientMetadata,
  Configuration,
  KoaContextWithOIDC,
} from 'oidc-provider';

type Claims = Record<string, unknown>;

interface OidcOptions {
  /** By default each may use every grant. More can be added later, once their redirect address is known. */
  clients?: ClientMetadata[];
  /** Their claims, by subject. Default: one, `ada`. The tests may change them at any time. */
  accounts?: Record<string, Claims>;
  /** The claims that each scope gives, besides the usual ones of `email`, `profile` and `groups`. */
  claims?: Record<string, string[]>;
  /** Those of APIs. Default: orders.read and orders.write. */
  scopes?: string[];
  /** Goes over all the rest. */
  configuration?: Configuration;
}

interface TokenRequest {
  grant: string;
  params: Record<string, any>;
  status: number;
  answer: any;
}

const LIBRARY_REALM = runInThisContext('({ Object, Array })') as Pick<typeof globalThis, 'Object' | 'Array'>;

/** The library is loaded outside jest's sandbox, and knows a plain object by its class. */
function native<T>(value: T): T {
  if (Array.isArray(value)) return LIBRARY_REALM.Array.from(value, native) as T;
  if (typeof value !== 'object' || value === null) return value;
  return LIBRARY_REALM.Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, native(each)]),
  ) as T;
}

/** The library's own store is shared by every provider of a process, and forgets. */
function adapterOver(store: Map<string, AdapterPayload>, model: string): Adapter {
  const where = (field: string, value: string) =>
    [...store].filter(([key, payload]) => key.startsWith(`${model}:`) && payload[field] === value);
  return {
    upsert: async (id, payload) => void store.set(`${model}:${id}`, payload),
    find: async (id) => store.get(`${model}:${id}`),
    findByUid: async (uid) => where('uid', uid)[0]?.[1],
    findByUserCode: async () => undefined,
    consume: async (id) =>
      void Object.assign(store.get(`${model}:${id}`) ?? {}, { consumed: Math.floor(Date.now() / 1000) }),
    destroy: async (id) => void store.delete(`${model}:${id}`),
    revokeByGrantId: async (id) => where('grantId', id).forEach(([key]) => store.delete(key)),
  };
}

export type OidcProvider = Awaited<ReturnType<typeof startOidcProvider>>;

/**
 * A real OpenID provider on loopback. It requires PKCE, takes registrations and resource indicators, and rotates refresh
 * tokens: using one twice revokes its whole grant. It shows no page, but signs `account` in and consents for them.
 */
export async function startOidcProvider(options: OidcOptions = {}) {
  const { Provider } = await import('oidc-provider');
  const { scopes = ['orders.read', 'orders.write'] } = options;
  const accounts = options.accounts ?? {
    ada: { email: 'ada@example.com', email_verified: true, name: 'Ada' },
  };
  const store = new Map<string, AdapterPayload>();
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}`;

  const self = {
    /** The issuer. */
    url,
    host,
    authorizeUrl: `${url}/auth`,
    tokenUrl: `${url}/token`,
    accounts,
    /** Who signs in next. With null, the person says no. */
    account: (Object.keys(accounts)[0] ?? null) as string | null,
    /** Of the access tokens that it gives from now on. */
    tokenSeconds: 3600,
    tokenRequests: [] as TokenRequest[],
    /** Called before each request to the token address, which waits for it. */
    beforeToken: undefined as (() => unknown) | undefined,
    /** Called with each answer from there, which it may change or keep waiting. */
    afterToken: undefined as ((answer: any) => unknown) | undefined,

    addClient(client: ClientMetadata): void {
      const signsIn = (client.redirect_uris ?? []).length > 0;
      const defaults = {
        grant_types: ['client_credentials', ...(signsIn ? ['authorization_code', 'refresh_token'] : [])],
        response_types: signsIn ? ['code'] : [],
        redirect_uris: [],
      };
      store.set(`Client:${client.client_id}`, native({ ...defaults, ...client }) as AdapterPayload);
    },

    /** Does what a new browser would with an address of the provider, and returns the one that it is sent back to. */
    async authorize(address: string, account?: string | null): Promise<URL> {
      const cookies = new Map<string, string>();
      let next = new URL(address);
      while (next.origin === url) {
        const headers = {
          cookie: [...cookies.values()].join('; '),
          ...(account !== undefined && { 'x-account': account ?? '' }),
        };
        const response = await fetch(next, { redirect: 'manual', headers });
        for (const [pair = ''] of response.headers.getSetCookie().map((cookie) => cookie.split(';')))
          cookies.set(pair.split('=')[0]!, pair);
        const [location, text] = [response.headers.get('location'), await response.text()];
        if (!location) throw new Error(`The provider answered ${response.status}: ${text}`);
        next = new URL(location, next);
      }
      return next;
    },

    /** What an API would learn of the token in an Authorization header. Undefined unless it is good. */
    async check(authorization: string | null | undefined) {
      const value = /^Bearer (.+)$/.exec(authorization ?? '')?.[1] ?? '';
      const own = await provider.ClientCredentials.find(value);
      const granted = own ? undefined : await provider.AccessToken.find(value);
      const token = own ?? granted;
      return (
        token && {
          account: granted?.accountId,
          client: token.clientId,
          scope: token.scope,
          audience: token.aud,
        }
      );
    },

    /** As a person does who takes back their consent. With `AccessToken`, only those stop working. */
    revoke(...models: string[]): void {
      const doomed =
        models.length > 0 ? models : ['Grant', 'AccessToken', 'RefreshToken', 'ClientCredentials'];
      for (const key of store.keys()) if (doomed.includes(key.split(':')[0]!)) store.delete(key);
    },

    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };

  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const tokenSeconds = (): number => self.tokenSeconds;
  const provider = new Provider(
    url,
    native<Configuration>({
      adapter: (model: string) => adapterOver(store, model),
      jwks: { keys: [{ ...key, kid: 'one' }] },
      // Cookies are shared by all the ports of a host.
      cookies: { keys: [url], names: { session: `_session_${host.split(':')[1]}` } },
      clockTolerance: 0,
      scopes: ['openid', 'offline_access', ...scopes],
      claims: {
        email: ['email', 'email_verified'],
        profile: ['name'],
        groups: ['groups'],
        ...options.claims,
      },
      findAccount: (_ctx, sub) =>
        accounts[sub] && { accountId: sub, claims: () => native({ ...accounts[sub], sub }) },
      pkce: { required: () => true },
      rotateRefreshToken: true,
      renderError: (ctx, error) => void (ctx.body = JSON.stringify(error)),
      ttl: {
        AccessToken: tokenSeconds,
        ClientCredentials: tokenSeconds,
        ...Object.fromEntries(
          ['IdToken', 'RefreshToken', 'Grant', 'Session', 'Interaction'].map((model) => [model, 3600]),
        ),
      },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        registration: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_ctx, audience) =>
            native({ audience, scope: scopes.join(' '), accessTokenFormat: 'opaque' }),
        },
      },
      ...options.configuration,
    }),
  );
  options.clients?.forEach((client) => self.addClient(client));

  provider.use(async (ctx, next) => {
    if (ctx.path !== '/token') return void (await next());
    await self.beforeToken?.();
    await next();
    const params = { ...(ctx as KoaContextWithOIDC).oidc.body };
    self.tokenRequests.push({
      grant: String(params.grant_type),
      params,
      status: ctx.status,
      answer: ctx.body,
    });
    await self.afterToken?.(ctx.body);
  });

  async function interact(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { params } = await provider.interactionDetails(request, response);
    const accountId = String(request.headers['x-account'] ?? self.account ?? '');
    if (!accountId)
      return provider.interactionFinished(request, response, native({ error: 'access_denied' }));
    const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
    const scope = typeof params.scope === 'string' ? params.scope : '';
    grant.addOIDCScope(scope);
    if (typeof params.resource === 'string') grant.addResourceScope(params.resource, scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, native(result));
  }

  const serve = provider.callback();
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (!request.url?.startsWith('/interaction/')) return void serve(request, response);
    interact(request, response).catch((error: unknown) => response.writeHead(500).end(String(error)));
  });
  return self;
}
