import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { OAuthFailure, requestTokens, type Tokens } from '@forge/clients';
import { needsSignIn } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { faultPoint } from '../platform/fault-points';
import { isOutage } from '../platform/outage';
import { transactAndPost } from '../platform/outbox';
import type { Platform } from '../platform/platform';
import { asJson, runSql } from '../platform/sql';
import { requestOwnTokens, withSecret } from './client';
import { ensureGrantRow, type Grant, grantOf, storeTokens } from './grants';
import type { CredentialState } from './state';
import { endWaiting } from './waiting';

// One process at a time renews a credential's tokens, under a lease on its row. A lock would hold a connection for as
// long as the provider takes, and a frozen worker would hold it for good.

/** Longer than a request may take, so a holder that lives is never overtaken while it waits for its answer. */
const LEASE_MS = 25_000;
/** Once Postgres is back, this is enough for a holder that lives to give up a dead connection, make another and store what it has. */
const GRACE_MS = 20_000;
const BEAT_MS = 5000;
const LOOK_MS = 100;
const OUTAGE_PAUSE_MS = 500;
const LEASE_END = `statement_timestamp() + ${LEASE_MS} * interval '1 millisecond'`;

/** Only spares the database: the callers in one process share a try, and so its failure. */
const underWay = new Map<string, Promise<void>>();

/** Renews the tokens that `state` saw, or waits a moment for whoever does. Either way, read the credential again. */
export function renewTokens(platform: Platform, state: CredentialState): Promise<void> {
  const key = `${state.versionId}/${state.generation}`;
  const renewal = underWay.get(key) ?? renewUnderLease(platform, state).finally(() => underWay.delete(key));
  underWay.set(key, renewal);
  return renewal;
}

/**
 * A lease also runs out in an outage, while its holder waits to store a rotated token. A provider that then saw the old
 * one again could revoke them both. So whoever finds a lease run out ends it, and nobody takes the next for a while.
 */
async function allowGrace(manager: EntityManager, { id }: CredentialState): Promise<void> {
  await runSql(
    manager,
    `UPDATE credential_grants SET lease_id = NULL, lease_until = statement_timestamp() + ${GRACE_MS} * interval '1 millisecond'
     WHERE credential_id = $1 AND lease_id IS NOT NULL AND lease_until <= statement_timestamp()`,
    [id],
  );
}

async function renewUnderLease(platform: Platform, state: CredentialState): Promise<void> {
  const { manager } = platform.db;
  const lease = [state.id, randomUUID()];
  if (state.generation === 0) await ensureGrantRow(manager, state);
  if (needsSignIn(state.document)) await allowGrace(manager, state);
  const taken = await runSql(
    manager,
    `UPDATE credential_grants SET lease_id = $2, lease_until = ${LEASE_END}
     WHERE credential_id = $1 AND generation = $3 AND (problem IS NULL OR NOT $4)
       AND (lease_until IS NULL OR (lease_until <= statement_timestamp() AND (lease_id IS NULL OR NOT $4)))
     RETURNING generation`,
    [...lease, state.generation, needsSignIn(state.document)],
  );
  if (taken.length === 0) return sleep(LOOK_MS);

  // If one of these is lost, the lease runs out by itself.
  const changeLease = (change: string): Promise<unknown> =>
    runSql(
      manager,
      `UPDATE credential_grants SET ${change} WHERE (credential_id, lease_id) = ($1, $2)`,
      lease,
    ).catch(() => undefined);
  const beats = setInterval(() => void changeLease(`lease_until = ${LEASE_END}`), BEAT_MS);
  try {
    const tokens = await requestNext(platform, state);
    await faultPoint(platform.settings, 'token.received', state.workspaceId);
    await keepTokens(platform, state, tokens);
  } catch (error) {
    if (!needsNewSignIn(state, error)) throw error;
    const sql = 'UPDATE credential_grants SET problem = $3 WHERE (credential_id, generation) = ($1, $2)';
    await runSql(manager, sql, [
      state.id,
      state.generation,
      asJson(`Its grant is no longer good: ${error.message}`),
    ]);
  } finally {
    clearInterval(beats);
    await changeLease('lease_id = NULL, lease_until = NULL');
  }
}

/** A client that Forge registered is part of its grant. If the server has dropped it, Connect registers another. */
function needsNewSignIn({ document }: CredentialState, error: unknown): error is OAuthFailure {
  if (!(error instanceof OAuthFailure)) return false;
  return error.fault === 'revoked' || (error.fault === 'refused' && document.clientId === undefined);
}

async function requestNext(platform: Platform, state: CredentialState): Promise<Tokens & Grant> {
  if (!needsSignIn(state.document)) return requestOwnTokens(platform, state);
  const { client, refreshToken } = grantOf(platform.settings, state) ?? {};
  if (!client || !refreshToken) throw new RangeError(`The credential ${state.name} has no refresh token`);
  const tokens = await requestTokens(
    await withSecret(platform, state, client),
    { grant_type: 'refresh_token', refresh_token: refreshToken },
    platform.settings.outboundAllow,
  );
  return {
    ...tokens,
    client,
    refreshToken: tokens.refreshToken ?? refreshToken,
    scope: tokens.scope ?? state.scope ?? undefined,
  };
}

/**
 * A rotated refresh token exists only in this process, which holds on to it through an outage. It is stored even if the
 * lease was lost meanwhile: whoever took over could only be refused, and the runs that then began to wait go on.
 */
async function keepTokens(platform: Platform, state: CredentialState, tokens: Tokens & Grant): Promise<void> {
  for (;;) {
    try {
      return await transactAndPost(platform, (manager) =>
        endWaiting(manager, state.id, () =>
          storeTokens(manager, platform.settings, state, tokens, state.generation),
        ),
      );
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(OUTAGE_PAUSE_MS, undefined, { ref: false });
    }
  }
}
