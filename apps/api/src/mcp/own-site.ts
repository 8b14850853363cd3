import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { ForgeError } from '@forge/domain';
import { isLocalOnly, type Settings } from '@forge/host';
import { isOwnOrigin } from '../http/credentials';

/**
 * A page whose name has been pointed at this machine (DNS rebinding) sends that name as both `Host` and `Origin`.
 * A program sends no `Origin`, and may know a Forge that serves other machines by any of its names.
 */
export function requireOwnSite(request: IncomingMessage, settings: Settings): void {
  if (!isOwnOrigin(request, settings))
    throw new ForgeError('FORBIDDEN', 'A page on another site cannot use this.');

  const { origin, host = '' } = request.headers;
  const own = new URL(settings.publicUrl);
  const name = URL.parse(`http://${host}`)?.hostname;
  if (name === own.hostname || origin === own.origin || (name && isOutsidePublicDns(name))) return;
  const servesOthers = !isLocalOnly(settings) || !/^(localhost|127\.[\d.]+|::1)$/.test(settings.host);
  if (origin === undefined && servesOthers) return;
  throw new ForgeError(
    'FORBIDDEN',
    'Forge is not known by this host name. Use its own address, or make this one FORGE_PUBLIC_URL.',
  );
}

/** An address, a name without a domain such as a container's, or one in a domain that nobody can register. */
function isOutsidePublicDns(name: string): boolean {
  return isIP(name) > 0 || !name.includes('.') || /\.(localhost|internal)$/.test(name);
}
