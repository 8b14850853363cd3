import {
  type ClaimRules,
  type Claims,
  GOOGLE_ISSUER,
  isThinToken,
  messageOf,
  type ProviderPerson,
  readPerson,
  type SignOnRefusal,
  SignOnRefused,
} from '@forge/domain';
import type { ClientAuth, Configuration } from 'openid-client';
import { patientFetch } from '../network';

const TIMEOUT_SECONDS = 10;
const REMEMBER_MS = 5 * 60_000;

interface Provider extends ClaimRules {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  scopes?: string;
}

/** What ties the provider's answer to the request that asked for it. */
export interface SignOnChecks {
  state: string;
  nonce: string;
  verifier: string;
}

const discovered = new WeakMap<Provider, { config: Configuration; until: number }>();

async function discover(provider: Provider): Promise<Configuration> {
  const known = discovered.get(provider);
  if (known && known.until > Date.now()) return known.config;
  const oidc = await import('openid-client');
  const issuer = new URL(provider.issuer);
  const config = await oidc.discovery(issuer, provider.clientId, undefined, authenticationOf(provider), {
    timeout: TIMEOUT_SECONDS,
    [oidc.customFetch]: patientFetch({}),
    // Without the first, the library would not check a token's signature. The settings allow http on loopback alone.
    execute: [
      oidc.enableNonRepudiationChecks,
      ...(issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
    ],
  });
  discovered.set(provider, { config, until: Date.now() + REMEMBER_MS });
  return config;
}

/** Basic is every provider's default. The library's own would also escape - . and _, which not all of them undo. */
function authenticationOf({ clientId, clientSecret }: Provider): ClientAuth {
  return (server, _client, body, headers) => {
    if (
      clientSecret &&
      (server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true)
    ) {
      headers.set(
        'authorization',
        `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(':'))}`,
      );
      return;
    }
    body.set('client_id', clientId);
    if (clientSecret) body.set('client_secret', clientSecret);
  };
}

/** Throws SignOnRefused unless the provider answers, and as the issuer that it is meant to be. */
export async function checkProvider(provider: Provider): Promise<void> {
  await discover(provider).catch(refuse);
}

/** Where to send the browser. With `anew` the provider asks who they are, even if it knows. Throws SignOnRefused. */
export async function authorizationUrl(
  provider: Provider,
  redirectUri: string,
  checks: SignOnChecks,
  anew: boolean,
): Promise<URL> {
  const oidc = await import('openid-client');
  const config = await discover(provider).catch(refuse);
  const offersGroups = config.serverMetadata().scopes_supported?.includes('groups');
  const scopes = (provider.scopes ?? `email profile ${offersGroups ? 'groups' : ''}`).split(/[\s,]+/);
  return oidc.buildAuthorizationUrl(config, {
    redirect_uri: redirectUri,
    scope: [...new Set(['openid', ...scopes])].filter(Boolean).join(' '),
    state: checks.state,
    nonce: checks.nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: 'S256',
    // Google documents no `login`, and many others refuse `select_account`.
    ...(anew && { prompt: config.serverMetadata().issuer === GOOGLE_ISSUER ? 'select_account' : 'login' }),
  });
}

/** Redeems the code in the address that the browser came back to. No token is kept. Throws SignOnRefused. */
export async function identifyPerson(
  provider: Provider,
  returnedTo: URL,
  checks: SignOnChecks,
): Promise<ProviderPerson> {
  const oidc = await import('openid-client');
  const config = await discover(provider).catch(refuse);
  const tokens = await oidc
    .authorizationCodeGrant(config, returnedTo, {
      expectedState: checks.state,
      expectedNonce: checks.nonce,
      pkceCodeVerifier: checks.verifier,
    })
    .catch(refuse);
  const claims = tokens.claims();
  if (!claims) throw new SignOnRefused('token', 'The provider sent no ID token.');
  const userInfo: Claims =
    config.serverMetadata().userinfo_endpoint && isThinToken(claims, provider)
      ? await oidc.fetchUserInfo(config, tokens.access_token, claims.sub).catch(refuse)
      : {};
  return readPerson(claims, userInfo, provider);
}

/** What the library's errors, and the causes inside them, may have. */
interface Fault {
  message?: string;
  code?: string;
  cause?: Fault;
  /** The provider's own word for it, and its reason. */
  error?: string;
  error_description?: string;
  status?: number;
  claim?: string;
  attribute?: string;
  body?: { issuer?: string };
}

const OF_CLAIM: Record<string, SignOnRefusal> = {
  iss: 'issuer',
  issuer: 'issuer',
  aud: 'audience',
  azp: 'audience',
  nonce: 'nonce',
  exp: 'clock',
  nbf: 'clock',
};

const OF_PROVIDER_ERROR: Record<string, SignOnRefusal> = {
  access_denied: 'denied',
  consent_required: 'denied',
  interaction_required: 'denied',
  login_required: 'denied',
  invalid_grant: 'code',
  server_error: 'unreachable',
  temporarily_unavailable: 'unreachable',
};

function refuse(error: unknown): never {
  const chain: Fault[] = [];
  for (let fault = error as Fault | undefined; fault; fault = fault.cause) chain.push(fault);
  const said = chain.flatMap(({ message, error, error_description, body }) => [
    message,
    error,
    error_description,
    body?.issuer && `It calls itself ${body.issuer}`,
  ]);
  throw new SignOnRefused(
    refusalOf(chain),
    [...new Set(said)].filter(Boolean).join(': ') || messageOf(error),
  );
}

function refusalOf(chain: Fault[]): SignOnRefusal {
  for (const { claim, attribute, error, message = '', code, status } of chain) {
    // For a claim that is missing, and for the `iss` beside the code, only the message has the name.
    const name = claim ?? attribute ?? /"(iss|aud|nonce)"/.exec(message)?.[1] ?? '';
    if (OF_CLAIM[name]) return OF_CLAIM[name];
    if (error)
      return Object.hasOwn(OF_PROVIDER_ERROR, error) ? (OF_PROVIDER_ERROR[error] ?? 'client') : 'client';
    if (status === 401) return 'client';
    if (message === 'fetch failed' || /^OAUTH_(TIMEOUT|RESPONSE_IS_NOT_)/.test(code ?? ''))
      return 'unreachable';
  }
  return 'token';
}
