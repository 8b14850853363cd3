import { ForgeError, type JsonObject, type SigningScheme } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../../access/actors';
import { changeWorkspace } from '../../access/workspace-lock';
import { recordAudit } from '../../audit/record';
import { applyWithin } from '../../definitions/apply';
import { readFiles } from '../../definitions/files';
import { findDefinition, subjectOf } from '../../definitions/find';
import { seal, unseal } from '../../platform/cipher';
import type { Context, Platform } from '../../platform/platform';
import { runSql } from '../../platform/sql';
import { topics } from '../../platform/topics';
import { getTrigger } from '../find';
import { changeTrigger } from '../manage';
import { newAddress, takeOver } from '../state';
import type { Trigger } from '../trigger';

type Webhook = Trigger<'webhook'>;

interface Signing {
  scheme: SigningScheme;
  secret: string;
}

interface AddressedWebhook {
  webhook: Webhook;
  /** Nothing can show it again. */
  url: string;
}

export const TURNED_OFF = 'The operator has turned webhooks off.';

const SECRET_LENGTH = { min: 8, max: 1024 };

function sealerOf({ workspaceId, id }: Pick<Webhook, 'workspaceId' | 'id'>): {
  workspaceId: string;
  name: string;
} {
  return { workspaceId, name: `of the webhook ${id}` };
}

export function signingOf({ settings }: Platform, webhook: Webhook): Signing | undefined {
  const { signingScheme: scheme, signingSecret: sealed } = webhook;
  return scheme && sealed ? { scheme, secret: unseal(settings, sealerOf(webhook), sealed) } : undefined;
}

async function storeSigning(
  manager: EntityManager,
  ctx: Context,
  id: string,
  signing: Signing | null,
): Promise<void> {
  const secret = signing?.secret.trim();
  const refuse = (message: string): ForgeError => new ForgeError('BAD_INPUT', message, { field: 'secret' });
  if (secret !== undefined && (secret.length < SECRET_LENGTH.min || secret.length > SECRET_LENGTH.max)) {
    throw refuse(`A signing secret has ${SECRET_LENGTH.min} to ${SECRET_LENGTH.max} characters.`);
  }
  if (
    signing?.scheme === 'standard' &&
    secret?.startsWith('whsec_') &&
    !/^whsec_[A-Za-z0-9+/]{11,}=*$/.test(secret)
  ) {
    throw refuse('After whsec_ comes the key, of 8 bytes or more, in base64.');
  }
  const sealed = secret && seal(ctx.settings, sealerOf({ ...ctx.actor, id }), secret);
  await runSql(manager, 'UPDATE triggers SET signing_scheme = $2, signing_secret = $3 WHERE id = $1', [
    id,
    signing?.scheme,
    sealed,
  ]);
}

/** `definition` is a webhook as in a file, and must be new. */
export async function createWebhook(
  ctx: Context,
  { definition, signing }: { definition: JsonObject; signing?: Signing | null },
): Promise<AddressedWebhook> {
  requireRole(ctx.actor, 'builder');
  if (!ctx.settings.webhooks.enabled) throw new ForgeError('FORBIDDEN', TURNED_OFF);
  const read = readFiles([
    { path: 'webhook', text: JSON.stringify({ ...definition, kind: 'webhook' }, null, 1) },
  ]);
  const name = read.all[0]?.definition.name ?? '';
  const url = await changeWorkspace(ctx, async (manager) => {
    const { plan } = await applyWithin(
      manager,
      ctx,
      read,
      { baseVersions: [{ kind: 'webhook', name, version: 0 }] },
      'apply',
    );
    const address = plan.items[0]?.url;
    if (!address) throw new ForgeError('CONFLICT', `Nothing was saved: webhook/${name} already exists.`);
    if (signing)
      await storeSigning(manager, ctx, (await findDefinition(ctx, 'webhook', name, manager)).id, signing);
    return address;
  });
  ctx.wakeups.notify(topics.triggers(ctx.actor.workspaceId));
  return { url, webhook: await getTrigger(ctx, { kind: 'webhook', name }) };
}

/** Whoever learns its address answers for it, so this is a change like any other. */
export async function rotateWebhook(ctx: Context, name: string): Promise<AddressedWebhook> {
  let url = '';
  await changeTrigger(ctx, { kind: 'webhook', name }, async (manager, webhook) => {
    await takeOver(manager, ctx.actor, webhook);
    url = await newAddress(manager, ctx, webhook.id);
    await recordAudit(manager, ctx.actor, { action: 'webhook.rotated', subject: subjectOf(webhook) });
    return [];
  });
  return { url, webhook: await getTrigger(ctx, { kind: 'webhook', name }) };
}

/** Null takes deliveries unsigned again. */
export async function setWebhookSigning(
  ctx: Context,
  name: string,
  signing: Signing | null,
): Promise<Webhook> {
  await changeTrigger(ctx, { kind: 'webhook', name }, async (manager, webhook) => {
    await takeOver(manager, ctx.actor, webhook);
    await storeSigning(manager, ctx, webhook.id, signing);
    const details = { scheme: signing?.scheme ?? null };
    await recordAudit(manager, ctx.actor, {
      action: 'webhook.signingChanged',
      subject: subjectOf(webhook),
      details,
    });
    return [];
  });
  return getTrigger(ctx, { kind: 'webhook', name });
}
