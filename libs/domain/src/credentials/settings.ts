import { matchesHost } from '../access/hosts';
import type { CredentialDefinition } from '../definitions/kinds';
import { canonicalJson } from '../values/json';
import { PRESETS } from './presets';

/** A credential with its preset and its defaults filled in. Without a `tokenUrl`, its `resource` is asked for that. */
interface CredentialSettings extends CredentialDefinition {
  hosts: string[];
  scopes: string[];
  scopeSeparator: string;
  params: Record<string, string>;
}

export function settingsOfCredential(credential: CredentialDefinition): CredentialSettings {
  const { grant, tenant = 'common', resource, scopes = [] } = credential;
  const preset = credential.preset && PRESETS[credential.preset];
  const signsIn = grant === 'authorizationCode';
  const inTenant = (url: string | undefined): string | undefined => url?.replace('{tenant}', () => tenant);
  const ownHost = resource && URL.canParse(resource) && new URL(resource).host;
  return {
    ...credential,
    tokenUrl: credential.tokenUrl ?? inTenant(preset?.tokenUrl),
    authorizeUrl: signsIn ? (credential.authorizeUrl ?? inTenant(preset?.authorizeUrl)) : undefined,
    clientAuth: credential.clientAuth ?? (preset && 'body'),
    hosts: credential.hosts ?? preset?.hosts ?? (ownHost ? [ownHost] : []),
    scopes: [...new Set([...scopes, ...((signsIn && preset?.signInScopes) || [])])],
    scopeSeparator: preset?.scopeSeparator ?? ' ',
    params: { ...(signsIn && preset?.signInParams), ...credential.params },
  };
}

/** Whether a person signs in for it. Any other gets its tokens by itself. */
export function needsSignIn({ grant }: Pick<CredentialDefinition, 'grant'>): boolean {
  return grant === 'authorizationCode';
}

/** Whether what a person granted to one version may serve another: it must go nowhere new, and be asked for nothing else. */
export function keepsGrant(granted: CredentialDefinition, now: CredentialDefinition): boolean {
  const [before, after] = [settingsOfCredential(granted), settingsOfCredential(now)];
  const terms = (each: CredentialSettings): string =>
    canonicalJson([
      [each.grant, each.tokenUrl, each.authorizeUrl, each.clientId, each.resource].map((term) => term ?? ''),
      each.scopes.toSorted(),
      each.params,
    ]);
  return terms(before) === terms(after) && after.hosts.every((host) => before.hosts.includes(host));
}

/** Why its tokens may not go to the address, if they may not. */
export function whyTokenMayNotGo(credential: CredentialDefinition, to: URL): string | undefined {
  const { name, hosts } = settingsOfCredential(credential);
  if (hosts.some((host) => matchesHost(host, to))) return undefined;
  return `The credential ${name} may be sent only to ${hosts.join(', ')}, not to ${to.host}.`;
}
