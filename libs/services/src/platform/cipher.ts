import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { ForgeError } from '@forge/domain';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Authenticated along with the value, so that a row copied to another name or workspace does not open. */
interface Owner {
  workspaceId: string;
  name: string;
}

export function seal(secretKey: string, owner: Owner, value: string): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', deriveKey(secretKey), nonce).setAAD(label(owner));
  const body = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]);
}

export function unseal(secretKey: string, owner: Owner, sealed: Buffer): string {
  const decipher = createDecipheriv('aes-256-gcm', deriveKey(secretKey), sealed.subarray(0, NONCE_BYTES));
  decipher.setAAD(label(owner)).setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
  try {
    return Buffer.concat([
      decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    throw new ForgeError(
      'CONFLICT',
      `The secret ${owner.name} cannot be decrypted: FORGE_SECRET_KEY is not the key that it was saved with. ` +
        'Restore that key, or set the secret again.',
    );
  }
}

function deriveKey(secretKey: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secretKey, '', 'forge secrets', 32));
}

function label({ workspaceId, name }: Owner): Buffer {
  return Buffer.from(`${workspaceId}/${name}`);
}
