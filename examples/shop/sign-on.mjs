// Just enough of an OpenID Connect provider to try single sign-on with.
// It asks for no password and signs everyone in as the same colleague, so never leave a real Forge pointed at it.
import { Buffer } from 'node:buffer';
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { URLSearchParams } from 'node:url';

const COLLEAGUE = {
  sub: 'colleague',
  email: 'colleague@shop.example',
  email_verified: true,
  name: 'Colleague',
};

const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const kid = randomUUID();

/** @type {(claims: object) => string} */
function signedToken(claims) {
  const parts = [{ alg: 'RS256', kid }, claims].map((part) => Buffer.from(JSON.stringify(part)));
  const signed = parts.map((part) => part.toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

/** @type {(issuer: string, isClient: (authorization: string) => boolean) => import('./server.mjs').Routes} */
export function signOnRoutes(issuer, isClient) {
  /** @type {Map<string, string | null>} The nonce of each code that is still unused. */
  const nonces = new Map();
  return {
    'GET /.well-known/openid-configuration': () => ({
      body: {
        issuer,
        authorization_endpoint: `${issuer}/sign-on/authorize`,
        token_endpoint: `${issuer}/sign-on/token`,
        jwks_uri: `${issuer}/sign-on/keys`,
        response_types_supported: ['code'],
        subject_types_supported: ['public'],
        id_token_signing_alg_values_supported: ['RS256'],
      },
    }),

    'GET /sign-on/keys': () => ({ body: { keys: [{ ...publicKey.export({ format: 'jwk' }), kid }] } }),

    'GET /sign-on/authorize': ({ url: { searchParams } }) => {
      const code = randomUUID();
      nonces.set(code, searchParams.get('nonce'));
      const back = new URL(searchParams.get('redirect_uri') ?? '');
      back.search = String(new URLSearchParams({ code, state: searchParams.get('state') ?? '' }));
      return { status: 303, headers: { location: back.href } };
    },

    'POST /sign-on/token': ({ authorization, body }) => {
      if (!isClient(authorization)) return { status: 401, body: { error: 'invalid_client' } };
      const code = new URLSearchParams(body).get('code') ?? '';
      const nonce = nonces.get(code);
      if (!nonces.delete(code)) return { status: 400, body: { error: 'invalid_grant' } };
      const iat = Math.floor(Date.now() / 1000);
      const claims = { ...COLLEAGUE, iss: issuer, aud: 'forge', iat, exp: iat + 300, nonce };
      return { body: { access_token: randomUUID(), token_type: 'Bearer', id_token: signedToken(claims) } };
    },
  };
}
