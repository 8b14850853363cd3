import { setTimeout as sleep } from 'node:timers/promises';
import { ForgeError, type KeyRotation } from '@forge/domain';
import { dropPreviousSecretKey, replaceSecretKey, withoutBackups } from '@forge/host';
import { Workspace } from '../access/entities';
import { recordAudit } from '../audit/record';
import { seal } from '../platform/cipher';
import { faultPoint } from '../platform/fault-points';
import type { Platform } from '../platform/platform';
import { fingerprintOf, KEY_BEAT_MS, keysSince, ownerOfRetiredKey } from '../platform/secret-keys';
import { oneRow, runSql } from '../platform/sql';
import { describeValues, openSealedValues, reseal, surveySealedValues } from './sealed-values';

// Each step can be done twice, and none takes away a way to read a value. So a rotation that was cut off is run again.

/** A key that no process has named for this long is out of use. */
const UNUSED_AFTER_MS = 3 * KEY_BEAT_MS + 1000;

interface RotationOptions {
  /** Forget the retired keys, and with them all that was handed out under them. */
  revokeAddresses: boolean;
}

/** For keys that the operator gives as settings. */
export async function rotateKey(platform: Platform, options: RotationOptions): Promise<KeyRotation> {
  const { previous } = platform.settings.secretKeys();
  if (previous) await requireFormerKey(platform, previous);
  await awaitProcesses(platform);
  if (previous) await retire(platform, previous);
  const reencrypted = await reencryptAll(platform);
  if (!previous && reencrypted === 0 && !options.revokeAddresses) {
    throw new ForgeError(
      'BAD_INPUT',
      'There is nothing to rotate. Set FORGE_SECRET_KEY to a new key and FORGE_SECRET_KEY_PREVIOUS to the old one, ' +
        'restart every API and worker, and run this again.',
    );
  }
  await finish(platform, options);
  return { reencrypted, addressesKept: !options.revokeAddresses, keyInHome: false };
}

/** For the key that Forge made in its home: it makes the new one and drops the old one by itself. */
export function rotateHomeKey(platform: Platform, options: RotationOptions): Promise<KeyRotation> {
  const { home, secretKeys } = platform.settings;
  return withoutBackups(home, async () => {
    if (!secretKeys().previous) {
      // The home's key may be a leftover, beside processes that are given theirs.
      await awaitProcesses(platform);
      await reencryptAll(platform);
      replaceSecretKey(home);
    }
    const rotation = await rotateKey(platform, options);
    dropPreviousSecretKey(home);
    return { ...rotation, keyInHome: true };
  });
}

/** With a mistyped key and no secrets, all would seem well until the old addresses stopped working. */
async function requireFormerKey({ db, settings }: Platform, previous: string): Promise<void> {
  const others = await runSql<{ fingerprint: string; open: boolean }>(
    db.manager,
    'SELECT fingerprint, retired_at IS NULL AS open FROM secret_keys WHERE fingerprint <> $1',
    [fingerprintOf(settings.secretKeys().current)],
  );
  const isKnown = others.some(({ fingerprint }) => fingerprint === fingerprintOf(previous));
  // A database from before keys were noted knows of none.
  if (isKnown || !others.some(({ open }) => open)) return;
  if ((await surveySealedValues(db.manager, [previous])).counts.size > 0) return;
  throw new ForgeError(
    'BAD_INPUT',
    'FORGE_SECRET_KEY_PREVIOUS is not a key that this installation has used. Nothing was changed.',
  );
}

/** A process that still encrypts under another key might not be able to read what this writes. */
async function awaitProcesses({ db, settings }: Platform): Promise<void> {
  const { began } = await oneRow<{ began: Date }>(db.manager, 'SELECT now() AS began');
  for (;;) {
    const [last] = await runSql<{ usedBy: string; usedAt: Date }>(
      db.manager,
      `SELECT used_by AS "usedBy", used_at AS "usedAt" FROM secret_keys
       WHERE fingerprint <> $1 AND used_at > now() - $2 * interval '1 millisecond' ORDER BY used_at DESC LIMIT 1`,
      [fingerprintOf(settings.secretKeys().current), UNUSED_AFTER_MS],
    );
    if (!last) return;
    // One that has just stopped, or has just read the home's new key, falls silent instead.
    if (last.usedAt.getTime() > began.getTime() + UNUSED_AFTER_MS) {
      throw new ForgeError(
        'CONFLICT',
        `${last.usedBy} runs with another FORGE_SECRET_KEY than this command, so nothing was encrypted again. ` +
          'Give every API and worker the same two keys, restart them, and run this again.',
      );
    }
    await sleep(250);
  }
}

async function retire({ db, settings }: Platform, key: string): Promise<void> {
  const fingerprint = fingerprintOf(key);
  await runSql(
    db.manager,
    `INSERT INTO secret_keys AS k (fingerprint, sealed, retired_at) VALUES ($1, $2, now())
     ON CONFLICT (fingerprint) DO UPDATE SET sealed = $2, retired_at = now() WHERE k.retired_at IS NULL OR k.retired_at < k.used_at`,
    [fingerprint, seal(settings, ownerOfRetiredKey(fingerprint), key)],
  );
}

/** Goes over everything until a whole pass finds nothing to do. Returns how many values it encrypted again. */
async function reencryptAll({ db, settings }: Platform): Promise<number> {
  const { current } = settings.secretKeys();
  // Retired keys too, in case a process that was frozen during the last rotation has written since.
  const keys = await keysSince(db.manager, settings, new Date(0));
  const done = new Set<string>();
  for (let busy = true; busy;) {
    busy = false;
    for await (const { opened, ...value } of openSealedValues(db.manager, keys)) {
      if (!opened || opened.key === current) continue;
      await reseal(db.manager, value, opened.text, current);
      await faultPoint(settings, 'value.reencrypted', value.workspaceId);
      done.add(`${value.source.table}.${value.source.column}/${value.id}`);
      busy = true;
    }
  }
  const { unreadable } = await surveySealedValues(db.manager, [current]);
  if (unreadable.length === 0) return done.size;
  throw new ForgeError(
    'CONFLICT',
    `No key that was given opens these: ${describeValues(unreadable)}. Keep the old key. Give the one that they were saved ` +
      'with as FORGE_SECRET_KEY_PREVIOUS, or set them again, and then run this again.',
  );
}

function finish({ db, settings }: Platform, { revokeAddresses }: RotationOptions): Promise<void> {
  const fingerprint = fingerprintOf(settings.secretKeys().current);
  return db.transaction(async (manager) => {
    if (revokeAddresses)
      await runSql(manager, 'DELETE FROM secret_keys WHERE fingerprint <> $1', [fingerprint]);
    for (const { id, name } of await manager.find(Workspace)) {
      await recordAudit(
        manager,
        { workspaceId: id },
        {
          action: 'workspace.keyRotated',
          subject: { type: 'workspace', id, name },
          details: { addressesKept: !revokeAddresses },
        },
      );
    }
  });
}
