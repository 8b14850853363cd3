import { OAuthFailure } from '@forge/clients';
import { ForgeError, needsSignIn, whyTokenMayNotGo } from '@forge/domain';
import { transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import { grantOf } from './grants';
import { renewTokens } from './renew';
import { type CredentialKey, type CredentialState, readCredential, whyNotConnected } from './state';
import { askToConnect } from './waiting';

/** An access token, for use at once. It must never be stored, logged or returned to a caller. */
export interface Token {
  value: string;
  /** When it was signed in for, if only another sign-in can replace it. */
  signedInAt: Date | null;
  mayGoTo(url: URL): boolean;
  /** Call it when a server has turned the token away, so that the next to ask gets another. */
  discard(): Promise<void>;
}

/** An admin must sign in. A run that this reaches waits for that. */
export class NotConnected extends ForgeError {
  constructor(
    readonly credential: CredentialState,
    why: string,
  ) {
    super('UNAVAILABLE', `An admin must connect the credential ${credential.name}. ${why}`);
  }
}

interface TokenUse {
  /** Where it is about to be sent. */
  to: URL;
  /** Somebody is watching, so the admins need no notification. A test disconnects nothing. Default: false. */
  isTest?: boolean;
}

/**
 * A token that is good now. It checks no trust: within a run, use `openToken`.
 * Throws `NotConnected`, `OAuthFailure`, or a `ForgeError` if the token or a secret may not go where it would.
 */
export async function obtainToken(
  platform: Platform,
  key: CredentialKey,
  { to, isTest }: TokenUse,
): Promise<Token> {
  let renewedFrom: number | undefined;
  for (;;) {
    const state = await readCredential(platform.db.manager, key);
    const barred = whyTokenMayNotGo(state.document, to);
    if (barred) throw new ForgeError('FORBIDDEN', barred);
    const why = whyNotConnected(state);
    if (why && !state.asked && !isTest)
      await transactAndPost(platform, (manager) => askToConnect(manager, state));
    if (why) throw new NotConnected(state, why);

    const isUsable = state.sealed !== null && !state.expired;
    // A new one is taken however short its life, or this could go on for ever.
    const isNew = state.sealed !== null && state.generation > (renewedFrom ?? Infinity);
    if (isNew || (isUsable && (!state.due || state.leased || !canRenew(state))))
      return tokenOf(platform, state, isTest);
    renewedFrom = state.generation;
    try {
      await renewTokens(platform, state);
    } catch (error) {
      if (!(error instanceof OAuthFailure)) throw error;
      if (
        isUsable &&
        error.fault === 'unavailable' &&
        !(await readCredential(platform.db.manager, key)).expired
      )
        return tokenOf(platform, state, isTest);
      throw new OAuthFailure(error.fault, `The credential ${key.name}: ${error.message}`, error.retryAfterMs);
    }
  }
}

export function canRenew({ document, renewable }: CredentialState): boolean {
  return renewable || !needsSignIn(document);
}

function tokenOf({ db, settings }: Platform, state: CredentialState, isTest: boolean = false): Token {
  return {
    value: grantOf(settings, state)?.accessToken ?? '',
    signedInAt: canRenew(state) ? null : state.connectedAt,
    mayGoTo: (url) => !whyTokenMayNotGo(state.document, url),
    async discard() {
      if (isTest && !canRenew(state)) return;
      const sql =
        'UPDATE credential_grants SET expires_at = now() WHERE (credential_id, generation) = ($1, $2)';
      await runSql(db.manager, sql, [state.id, state.generation]);
    },
  };
}
