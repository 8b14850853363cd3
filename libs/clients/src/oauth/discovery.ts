import { firstLine, messageOf, parseHttpUrl } from '@forge/domain';
import * as sdk from '@modelcontextprotocol/client';
import type { Fetch } from '../network';
import { OAuthFailure } from './failure';
import { askServer } from './request';
import type { OAuthClient } from './tokens';

// How an MCP server names its authorization server (RFC 9728, RFC 8414), and how Forge registers there (RFC 7591).

interface Discovered {
  /** As the resource names itself. */
  resource: string;
  /** What it asks for. */
  scopes: string[];
  clientAuth: NonNullable<OAuthClient['clientAuth']>;
  server: sdk.AuthorizationServerMetadata;
}

const REGISTERED_METHODS = ['client_secret_basic', 'client_secret_post', 'none'];

/** Whoever runs the server chose these addresses, so each is under the outgoing rules. */
function fetchUnder(allowed: string[]): Fetch {
  return async (url, { method = 'GET', headers, body } = {}) => {
    const reply = await askServer({
      method,
      url: parseHttpUrl(String(url)),
      headers: Object.fromEntries(new Headers(headers)),
      body: typeof body === 'string' ? body : undefined,
      allowed,
    });
    return new Response(reply.body.length > 0 ? new Uint8Array(reply.body) : null, {
      status: reply.status,
      headers: { 'www-authenticate': reply.headers['www-authenticate'] ?? '' },
    });
  };
}

function explained<T>(failing: string, attempt: () => Promise<T>): Promise<T> {
  return attempt().catch((error: unknown) => {
    const { fault = 'refused', retryAfterMs } = error instanceof OAuthFailure ? error : {};
    const why = firstLine(messageOf(error).replace(/\s+/g, ' '), 500);
    throw new OAuthFailure(fault, `${failing}: ${why}`, retryAfterMs);
  });
}

/** The refusal of a request with no token may say where the server's metadata is, and which scopes it wants. */
async function challengeOf(resource: string, fetchFn: Fetch): Promise<Response> {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' });
  return fetchFn(resource, { method: 'POST', headers, body });
}

export function discoverServer(resource: string, allowed: string[]): Promise<Discovered> {
  return explained(`Forge could not find out how to sign in to ${resource}`, async () => {
    const fetchFn = fetchUnder(allowed);
    const { resourceMetadataUrl, scope } = sdk.extractWWWAuthenticateParams(
      await challengeOf(resource, fetchFn),
    );
    const found = await sdk.discoverOAuthServerInfo(resource, { resourceMetadataUrl, fetchFn });
    const { resourceMetadata: own, authorizationServerMetadata: server } = found;
    if (!server) throw new Error('it names no authorization server. Give the addresses yourself.');
    // Otherwise a server could have tokens for another sent to itself.
    if (own && !sdk.checkResourceAllowed({ requestedResource: resource, configuredResource: own.resource }))
      throw new Error(`it says that it is ${own.resource}.`);
    for (const address of [server.token_endpoint, server.authorization_endpoint].filter(Boolean)) {
      if (parseHttpUrl(address).protocol === 'http:' && new URL(resource).protocol === 'https:')
        throw new Error(`${address} does not use https.`);
    }
    const methods = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
    return {
      resource: own?.resource ?? resource,
      scopes: scope?.split(' ').filter(Boolean) ?? own?.scopes_supported ?? [],
      clientAuth: methods.includes('client_secret_basic') ? 'basic' : 'body',
      server,
    };
  });
}

/** What Forge says of itself as a client. */
export function describeClient(redirectUri: string): sdk.OAuthClientMetadata {
  return {
    client_name: 'Forge',
    application_type: redirectUri.startsWith('https:') ? 'web' : 'native',
    redirect_uris: [redirectUri],
    response_types: ['code'],
    grant_types: ['authorization_code', 'refresh_token'],
    token_endpoint_auth_method: 'none',
  };
}

interface Registration {
  redirectUri: string;
  /** Where Forge publishes that description. A server that reads such documents takes their address as the client id. */
  documentUrl: string;
  scope?: string;
}

/** Registering comes first, as a document is of use only if the server can reach Forge. */
export function registerClient(
  { server }: Discovered,
  { redirectUri, documentUrl, scope }: Registration,
  allowed: string[],
): Promise<Pick<OAuthClient, 'clientId' | 'clientSecret' | 'clientAuth'>> {
  return explained(`Forge could not register with ${server.issuer}`, async () => {
    if (!server.registration_endpoint) {
      if (server.client_id_metadata_document_supported && documentUrl.startsWith('https:'))
        return { clientId: documentUrl };
      throw new Error('it takes no registrations. Register Forge there yourself, and give its client id.');
    }
    const {
      token_endpoint_auth_methods_supported: methods = REGISTERED_METHODS,
      grant_types_supported: grants,
    } = server;
    const asked = REGISTERED_METHODS.find((method) => methods.includes(method));
    const client = await sdk.registerClient(server.issuer, {
      metadata: server,
      scope,
      clientMetadata: {
        ...describeClient(redirectUri),
        ...(grants?.includes('refresh_token') === false && { grant_types: ['authorization_code'] }),
        token_endpoint_auth_method: asked,
      },
      fetchFn: fetchUnder(allowed),
    });
    const method = client.token_endpoint_auth_method ?? asked;
    return {
      clientId: client.client_id,
      clientSecret: method === 'none' ? undefined : client.client_secret,
      clientAuth: method === 'client_secret_post' ? 'body' : 'basic',
    };
  });
}
