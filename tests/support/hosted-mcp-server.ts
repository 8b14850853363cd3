import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  getOAuthProtectedResourceMetadataUrl,
  McpServer,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from '@modelcontextprotocol/server';
import { startHttpServer } from './http-server';
import type { OidcProvider } from './oidc-provider';

interface HostedOptions {
  /** It then takes only tokens that this provider gave for this very server, with the scope orders.write. */
  provider?: OidcProvider;
}

/** The official SDK as a hosted server runs it: on the revision of 2026-07-28 alone, and perhaps behind OAuth. */
export async function startHostedMcpServer(
  addTools: (server: McpServer) => void,
  { provider }: HostedOptions = {},
) {
  const handler = createMcpHandler(
    () => {
      const mcp = new McpServer({ name: 'hosted', version: '1' });
      addTools(mcp);
      return mcp;
    },
    { legacy: 'reject' },
  );
  let refusal: (() => Response) | undefined;

  async function verifyAccessToken(token: string) {
    const found = await provider?.check(`Bearer ${token}`);
    if (found?.audience !== url)
      throw new OAuthError(OAuthErrorCode.InvalidToken, `${token} is not for this server`);
    return {
      token,
      clientId: found.client ?? '',
      scopes: found.scope?.split(' ') ?? [],
      expiresAt: Date.now() / 1000 + 60,
    };
  }

  const serve = toNodeHandler({
    async fetch(request, options) {
      if (refusal) return refusal();
      if (!provider) return handler.fetch(request, options);
      const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(new URL(url));
      if (request.url === resourceMetadataUrl)
        return Response.json({ resource: url, authorization_servers: [provider.url] });
      const authInfo = await requireBearerAuth({
        verifier: { verifyAccessToken },
        requiredScopes: ['orders.write'],
        resourceMetadataUrl,
      })(request);
      return 'token' in authInfo ? handler.fetch(request, { ...options, authInfo }) : authInfo;
    },
  });
  const server = await startHttpServer(({ body }, response) =>
    serve(response.req, response, body ? JSON.parse(body) : undefined),
  );
  const url: string = `${server.url}/mcp`;

  return {
    url,
    /** The requests with this JSON-RPC method, whatever became of them. */
    received: (method: string) =>
      server.requests.filter(
        ({ body, method: verb }) => verb === 'POST' && JSON.parse(body).method === method,
      ),
    /** Answers everything like this, until it is given undefined. */
    refuseWith: (answer: (() => Response) | undefined) => void (refusal = answer),
    close: () => handler.close().then(server.close),
  };
}
