import { createPrivateKey, type KeyObject, randomUUID } from 'node:crypto';
import { objectOf, parseJsonText, stringOf } from '@forge/domain';
import { OAuthFailure } from './failure';

interface Assertion {
  /** In PEM, or Google's JSON key file. */
  privateKey: string;
  keyId?: string;
  issuer: string;
  subject: string;
  audience: string;
  scope?: string;
}

/** By the key's type, or its curve. */
const ALGORITHMS: Record<string, string> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
  ed25519: 'EdDSA',
};

function readKey(pem: string): KeyObject {
  try {
    // One that was copied out of a JSON file has its line breaks spelled out.
    return createPrivateKey(pem.replaceAll('\\n', '\n'));
  } catch {
    throw new OAuthFailure(
      'refused',
      "Its private key must be in PEM with no passphrase, or be Google's JSON key file.",
    );
  }
}

/** The JWT with which a service account asks for a token (RFC 7523). */
export async function signAssertion({
  privateKey,
  keyId,
  issuer,
  subject,
  audience,
  scope,
}: Assertion): Promise<string> {
  const file = objectOf(parseJsonText(privateKey));
  const key = readKey(stringOf(file.private_key) || privateKey);
  const { namedCurve, modulusLength = Infinity } = key.asymmetricKeyDetails ?? {};
  const alg = ALGORITHMS[namedCurve ?? key.asymmetricKeyType ?? ''];
  if (!alg || modulusLength < 2048)
    throw new OAuthFailure(
      'refused',
      'Its private key must be RSA of 2,048 bits or more, P-256, P-384, P-521 or Ed25519.',
    );
  const { SignJWT } = await import('jose');
  return new SignJWT({ iss: issuer, sub: subject, aud: audience, scope, jti: randomUUID() })
    .setProtectedHeader({ alg, typ: 'JWT', kid: keyId ?? (stringOf(file.private_key_id) || undefined) })
    .setIssuedAt()
    .setExpirationTime('3m')
    .sign(key);
}
