import { signatureFault } from '@forge/clients';
import {
  ForgeError,
  type Handshake,
  isSlackCertificateCheck,
  type PinnedSet,
  understandDelivery,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { hashToken } from '../../access/tokens';
import { notFound } from '../../platform/input';
import type { Context, Platform } from '../../platform/platform';
import { sharedReads } from '../../platform/shared-reads';
import { asJson, runSql } from '../../platform/sql';
import { throttle } from '../../platform/throttle';
import { topics } from '../../platform/topics';
import { acceptRun } from '../../runs/start';
import type { Delivery } from '../entities';
import { pinOrHalt, whyHalted } from '../owners';
import { actorOf, readTrigger, readTriggers, type Trigger } from '../trigger';
import { composeTriggered, hasSameOwner } from '../trigger-run';
import { startPaced, whileReceiving } from './burst';
import { signingOf, TURNED_OFF } from './manage';
import { type Content, readDelivery, type Reading } from './reading';
import { bodyKeysOf, claimKeys, findFirstRun, idKeysOf, type RepeatKey } from './repeats';

type Webhook = Trigger<'webhook'>;

/** A request to a webhook. Its body is read only once the address is known to be good. */
interface Incoming {
  /** By their names in lower case. */
  headers: Record<string, string>;
  /** Throws ForgeError for a request that cannot be taken. */
  read: () => Promise<Buffer>;
  parse: (body: Buffer) => Promise<Content>;
}

type Outcome = { outcome: 'accepted' | 'duplicate'; runId: string } | { outcome: 'filtered'; runId: null };

export type Accepted = Outcome & {
  /** The sender is to get the run's output alone. */
  wantsOutput?: boolean;
  /** A person will see the answer, and for only a moment does anyone wait. */
  answerIsShown?: boolean;
} & Partial<Handshake>;

class Repeated extends Error {}
class HandedOver extends Error {}

const FORMER_LOGGED_PER_MINUTE = 10;

const shareLookUp = sharedReads<Webhook[]>();
const sharePins = sharedReads<PinnedSet>();

/** Knowing the address is the sender's authority. It needs only Postgres, and logs whatever it answers. */
export function receiveDelivery(platform: Platform, token: string, request: Incoming): Promise<Accepted> {
  return whileReceiving(() => receive(platform, token, request));
}

async function receive(platform: Platform, token: string, request: Incoming): Promise<Accepted> {
  const { db, settings } = platform;
  const [webhook] = await shareLookUp(token, () =>
    readTriggers(db.manager, 't.token_hash = $1', [hashToken(token)]),
  );
  if (!webhook) {
    await logIfFormer(platform, token);
    throw notFound('webhook');
  }
  let bytes: number | undefined;
  try {
    if (!settings.webhooks.enabled) throw new ForgeError('FORBIDDEN', TURNED_OFF);
    await throttle(
      db.manager,
      `webhook ${webhook.id}`,
      { max: settings.webhooks.perMinute, windowMs: 60_000 },
      'deliveries',
    );
    await requireOn(platform, webhook);
    const body = await request.read();
    bytes = body.length;
    if (isSlackCertificateCheck(body.toString('latin1', 0, 200))) {
      const checked = { outcome: 'filtered', runId: null, reason: 'Slack checked the certificate.' } as const;
      await log(db.manager, webhook, { ...checked, bytes });
      return checked;
    }
    const signing = signingOf(platform, webhook);
    const header = (name: string): string | undefined => request.headers[name];
    const fault = signing && signatureFault(signing.scheme, signing.secret, { header, body });
    if (fault) throw new ForgeError('UNAUTHENTICATED', fault);
    return await take(platform, webhook, request, body);
  } catch (error) {
    if (error instanceof ForgeError)
      await log(db.manager, webhook, { outcome: 'refused', code: error.code, reason: error.message, bytes });
    throw error;
  } finally {
    platform.wakeups.notify(topics.triggers(webhook.workspaceId));
  }
}

async function requireOn(platform: Platform, webhook: Webhook): Promise<void> {
  if (await whyHalted(platform, webhook)) throw new ForgeError('CONFLICT', 'This webhook is paused.');
}

/** The sender learns nothing by it. Its rate is counted apart, so that a leaked address cannot crowd out the new one. */
async function logIfFormer({ db, wakeups }: Platform, token: string): Promise<void> {
  const former = 't.id = (SELECT trigger_id FROM former_addresses WHERE token_hash = $1)';
  const [webhook] = await readTriggers<'webhook'>(db.manager, former, [hashToken(token)]);
  if (!webhook) return;
  try {
    const rate = { max: FORMER_LOGGED_PER_MINUTE, windowMs: 60_000 };
    await throttle(db.manager, `former address ${webhook.id}`, rate, 'deliveries');
  } catch (error) {
    if (error instanceof ForgeError) return;
    throw error;
  }
  const reason = 'It was sent to an address that has been rotated. Give the sender the new one.';
  await log(db.manager, webhook, { outcome: 'refused', code: 'NOT_FOUND', reason });
  wakeups.notify(topics.triggers(webhook.workspaceId));
}

async function take(
  platform: Platform,
  webhook: Webhook,
  request: Incoming,
  body: Buffer,
): Promise<Accepted> {
  const { headers } = request;
  const bytes = body.length;
  const content = await request.parse(body);
  const { handshake, eventId, answerIsShown, ...sent } = understandDelivery({
    headers,
    body: content.body,
    scheme: webhook.signingScheme,
  });
  if (handshake) {
    await log(platform.db.manager, webhook, { outcome: 'filtered', reason: handshake.reason, bytes });
    return { outcome: 'filtered', runId: null, ...handshake };
  }
  const outcome = await asOwner(platform, webhook, (ctx, owned) =>
    runOnce(ctx, owned, { ...content, ...sent }, { headers, eventId, body }),
  );
  return { ...outcome, answerIsShown, wantsOutput: webhook.document.respond === 'output' };
}

/** If the webhook is handed over meanwhile, the work begins again as its heir's. */
async function asOwner(
  platform: Platform,
  webhook: Webhook,
  work: (ctx: Context, webhook: Webhook) => Promise<Outcome>,
): Promise<Outcome> {
  try {
    return await work({ ...platform, actor: actorOf(webhook) }, webhook);
  } catch (error) {
    if (!(error instanceof HandedOver)) throw error;
    const now = await readTrigger<'webhook'>(platform.db.manager, webhook.id);
    if (!now) throw notFound('webhook');
    await requireOn(platform, now);
    return asOwner(platform, now, work);
  }
}

async function runOnce(
  ctx: Context,
  webhook: Webhook,
  content: Content,
  { headers, eventId, body }: Pick<Incoming, 'headers'> & { eventId?: string; body: Buffer },
): Promise<Outcome> {
  const { manager } = ctx.db;
  const bytes = body.length;
  const logged = (outcome: Outcome): Promise<Outcome> =>
    log(manager, webhook, { ...outcome, bytes }).then(() => outcome);

  // Looked for first, so that a repeat gets its run even if the webhook has changed since.
  const ofBody = bodyKeysOf(webhook.signingScheme, body);
  // Two bodies that hold no id can be the same without being copies.
  const ids = [...idKeysOf(headers, eventId), ...(eventId ? ofBody : [])];
  const known = await findFirstRun(manager, webhook.id, [...ids, ...ofBody]);
  if (known) return logged({ outcome: 'duplicate', runId: known });

  const pinned = await sharePins(
    JSON.stringify([webhook.id, webhook.version, webhook.owner.id, webhook.target]),
    () => pinOrHalt(ctx, webhook),
  );
  const reading = readDelivery(webhook, pinned, content, headers);
  if (!reading) return logged({ outcome: 'filtered', runId: null });

  const keys = [...ids, ...reading.dedupe];
  for (;;) {
    const runId = await start(ctx, webhook, pinned, reading, keys, bytes);
    if (runId) return { outcome: 'accepted', runId };
    // Unless its window has closed this very moment.
    const first = await findFirstRun(manager, webhook.id, keys);
    if (!first) continue;
    await claimKeys(manager, webhook.id, ids, first);
    return logged({ outcome: 'duplicate', runId: first });
  }
}

/** The keys, the run and the log's entry are committed together. Undefined if a copy has one of the keys. */
async function start(
  ctx: Context,
  webhook: Webhook,
  pinned: PinnedSet,
  reading: Reading,
  keys: RepeatKey[],
  bytes: number,
): Promise<string | undefined> {
  const newRun = composeTriggered(ctx, webhook, pinned, reading);
  const before = async (manager: EntityManager): Promise<void> => {
    if (!(await log(manager, webhook, { outcome: 'accepted', runId: newRun.id, bytes })))
      throw notFound('webhook');
    if (!(await hasSameOwner(manager, webhook))) throw new HandedOver();
    if (!(await claimKeys(manager, webhook.id, keys, newRun.id))) throw new Repeated();
  };
  try {
    return (
      await acceptRun(ctx, pinned, newRun, {
        before,
        deliver: (platform, start) => startPaced(platform, webhook.id, start),
      })
    ).id;
  } catch (error) {
    if (error instanceof Repeated) return undefined;
    throw error;
  }
}

/** False if the webhook has been deleted meanwhile. */
async function log(
  manager: EntityManager,
  { id }: Webhook,
  { outcome, code, reason, runId, bytes }: Partial<Delivery>,
): Promise<boolean> {
  const logged = await runSql<unknown>(
    manager,
    `INSERT INTO webhook_deliveries (trigger_id, outcome, code, reason, run_id, bytes)
     SELECT id, $2, $3, $4, $5, $6 FROM triggers WHERE id = $1 FOR KEY SHARE RETURNING id`,
    [id, outcome, code, asJson(reason), runId, bytes],
  );
  return logged.length > 0;
}
