import { createHmac, timingSafeEqual } from 'node:crypto';
import { LIMITS, type SigningScheme } from '@forge/domain';

const KEY_PREFIX = 'whsec_';

export interface SignedRequest {
  /** By a name in lower case. */
  header: (name: string) => string | undefined;
  body: Buffer;
}

function keyOf(secret: string): Buffer {
  return secret.startsWith(KEY_PREFIX)
    ? Buffer.from(secret.slice(KEY_PREFIX.length), 'base64')
    : Buffer.from(secret);
}

function standardSignature(key: Buffer, id: string, timestamp: string, body: string | Buffer): string {
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
}

function isSame(given: string, right: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(right)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** The headers of Standard Webhooks. `id` stays the same through retries, so that the receiver can drop repeats. */
export function signWebhook(
  secret: string,
  id: string,
  body: string,
  now: Date = new Date(),
): Record<string, string> {
  const timestamp = String(Math.floor(now.getTime() / 1000));
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': standardSignature(keyOf(secret), id, timestamp, body),
  };
}

type Verifier = (secret: string, request: SignedRequest, now: Date) => string | undefined;

const MISMATCH = 'The signature does not match the body and the signing secret.';

const VERIFIERS: Record<SigningScheme, Verifier> = {
  standard(secret, { header, body }, now) {
    const [id, timestamp, signatures] = ['id', 'timestamp', 'signature'].map((name) =>
      header(`webhook-${name}`),
    );
    if (!id || !timestamp || !signatures) {
      return 'This webhook needs the headers webhook-id, webhook-timestamp and webhook-signature.';
    }
    // Without the prefix, some senders take a secret as base64 and others as text.
    const keys = [
      keyOf(secret),
      ...(/^[A-Za-z0-9+/]+=*$/.test(secret) ? [Buffer.from(secret, 'base64')] : []),
    ];
    const right = keys.map((key) => standardSignature(key, id, timestamp, body));
    if (!signatures.split(' ').some((given) => right.some((each) => isSame(given, each)))) return MISMATCH;
    return Math.abs(Number(timestamp) * 1000 - now.getTime()) <= LIMITS.signatureAgeMs
      ? undefined
      : `Its webhook-timestamp is more than ${LIMITS.signatureAgeMs / 60_000} minutes from this server's clock.`;
  },

  github(secret, { header, body }) {
    const given = header('x-hub-signature-256');
    if (!given) return 'This webhook needs the header X-Hub-Signature-256.';
    const right = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    return isSame(given.toLowerCase(), right) ? undefined : MISMATCH;
  },
};

/** Why the request is not signed with the secret; undefined if it is. */
export function signatureFault(
  scheme: SigningScheme,
  secret: string,
  request: SignedRequest,
  now: Date = new Date(),
): string | undefined {
  return VERIFIERS[scheme](secret, request, now);
}
