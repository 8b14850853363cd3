import { createHmac, createPrivateKey, createPublicKey, type KeyObject, sign } from 'node:crypto';
import type { Settings } from '@forge/host';

// An agent with no `webhookSecret` has a key pair of its own, derived and never stored, whose public half can be shown.

/** What PKCS #8 puts before an Ed25519 seed. */
const SEED_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

function privateKeyOf({ secretKey }: Settings, definitionId: string): KeyObject {
  const seed = createHmac('sha256', secretKey).update(`dispatch/${definitionId}`).digest();
  return createPrivateKey({ key: Buffer.concat([SEED_PREFIX, seed]), format: 'der', type: 'pkcs8' });
}

/** As Standard Webhooks writes one. */
export function dispatchPublicKey(settings: Settings, definitionId: string): string {
  const { x = '' } = createPublicKey(privateKeyOf(settings, definitionId)).export({ format: 'jwk' });
  return `whpk_${Buffer.from(x, 'base64url').toString('base64')}`;
}

/** The headers of Standard Webhooks, with its asymmetric signature. */
export function signAsAgent(
  settings: Settings,
  definitionId: string,
  id: string,
  body: string,
): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = sign(
    null,
    Buffer.from(`${id}.${timestamp}.${body}`),
    privateKeyOf(settings, definitionId),
  );
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1a,${signature.toString('base64')}`,
  };
}
