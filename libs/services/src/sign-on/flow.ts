import { authorizationUrl, identifyPerson, type SignOnChecks } from '@forge/clients';
import { SignOnRefused } from '@forge/domain';
import type { Settings, SignOnSettings } from '@forge/host';
import type { Caller } from '../access/caller';
import { hashToken, newToken } from '../access/tokens';
import type { Platform } from '../platform/platform';
import { admit, type Admission } from './admit';

// Nothing is stored while a person is at the provider. Their browser holds one secret, from which any replica works
// out the state, the nonce and PKCE's verifier.

interface SignOnStart {
  url: URL;
  /** For the browser alone to keep. */
  secret: string;
  state: string;
}

export function signOnCallbackUrl({ publicUrl }: Pick<Settings, 'publicUrl'>): string {
  return `${publicUrl}/auth/oidc/callback`;
}

/** Throws SignOnRefused. */
export async function beginSignOn({ settings }: Platform, { anew }: { anew: boolean }): Promise<SignOnStart> {
  const secret = newToken();
  const checks = checksOf(secret);
  const url = await authorizationUrl(requireSignOn(settings), signOnCallbackUrl(settings), checks, anew);
  return { url, secret, state: checks.state };
}

/** `answer` is the query that the provider sent the browser back with. Throws SignOnRefused, having changed nothing. */
export async function finishSignOn(
  caller: Caller,
  secret: string | undefined,
  answer: URLSearchParams,
): Promise<Admission> {
  const signOn = requireSignOn(caller.settings);
  if (!secret || checksOf(secret).state !== answer.get('state')) throw new SignOnRefused('state');
  const returnedTo = new URL(`${signOnCallbackUrl(caller.settings)}?${answer.toString()}`);
  return admit(caller, await identifyPerson(signOn, returnedTo, checksOf(secret)), signOn.join);
}

function requireSignOn({ signOn }: Settings): SignOnSettings {
  if (!signOn) throw new SignOnRefused('off');
  return signOn;
}

function checksOf(secret: string): SignOnChecks {
  const derive = (use: string): string => hashToken(`${use}/${secret}`);
  return { state: derive('state'), nonce: derive('nonce'), verifier: derive('verifier') };
}
