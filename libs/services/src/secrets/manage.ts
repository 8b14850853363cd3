import { ForgeError, formatLimit, isHostPattern, LIMITS } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import { changeWorkspace } from '../access/workspace-lock';
import { type AuditEvent, recordAudit } from '../audit/record';
import { seal } from '../platform/cipher';
import { containing, notFound, withoutNul } from '../platform/input';
import { mapPage, type Page, type PageRequest, paginate } from '../platform/paging';
import type { Actor, Context } from '../platform/platform';
import { Listeners, Registry } from '../platform/registry';
import { Secret } from './entities';

type SecretSummary = Omit<Secret, 'sealed'>;

/** What is left out stays as it is. */
interface SecretInput {
  name: string;
  value?: string | null;
  hosts?: string[] | null;
  allowUntrusted?: boolean | null;
}

/** Throws if the secret may not be deleted. */
export const secretGuard = new Registry<
  (manager: EntityManager, actor: Actor, name: string) => Promise<void>
>('guard of secrets');

/** Each throws if the actor may not write the secret. */
export const secretWriteGuards = new Listeners<[manager: EntityManager, actor: Actor, name: string]>(
  'guards of writing secrets',
);

export async function listSecrets(
  ctx: Context,
  input: PageRequest & { search?: string | null },
): Promise<Page<SecretSummary>> {
  requireRole(ctx.actor, 'admin');
  const query = ctx.db.manager.createQueryBuilder(Secret, 's').where({ workspaceId: ctx.actor.workspaceId });
  if (input.search) query.andWhere('s.name ILIKE :search', { search: containing(input.search) });
  return mapPage(await paginate(query, input), summaryOf);
}

export async function setSecret(ctx: Context, input: SecretInput): Promise<SecretSummary> {
  requireRole(ctx.actor, 'admin');
  const owner = { workspaceId: ctx.actor.workspaceId, name: requireName(input.name) };
  const sealed = input.value == null ? undefined : seal(ctx.settings, owner, requireValue(input.value));
  const givenHosts = input.hosts && requireHosts(input.hosts);
  return changeWorkspace(ctx, async (manager) => {
    await secretWriteGuards.announce(manager, ctx.actor, owner.name);
    const before = await manager.findOneBy(Secret, owner);
    const hosts = givenHosts ?? before?.hosts ?? [];
    const allowUntrusted = input.allowUntrusted ?? before?.allowUntrusted ?? false;
    if (!sealed && !before) throw badInput('value', 'A new secret needs a value.');
    // Otherwise anyone who can edit a secret could read it, by sending it to a host of their own.
    if (!sealed && before && reachesFurther(hosts, before.hosts)) {
      throw badInput('value', 'To let a secret go to more hosts, give its value again.');
    }
    const changes = {
      ...owner,
      ...(sealed && { sealed }),
      hosts,
      allowUntrusted,
      updatedById: ctx.actor.userId,
    };
    const secret = await manager.save(Object.assign(before ?? new Secret(), changes));
    await recordAudit(manager, ctx.actor, {
      action: before ? 'secret.updated' : 'secret.created',
      subject: subjectOf(secret),
      details: { hosts, allowUntrusted, valueChanged: sealed !== undefined },
    });
    return summaryOf(secret);
  });
}

export async function deleteSecret(ctx: Context, input: { name: string }): Promise<void> {
  requireRole(ctx.actor, 'admin');
  const name = withoutNul(input.name);
  await changeWorkspace(ctx, async (manager) => {
    const secret = await manager.findOneBy(Secret, { workspaceId: ctx.actor.workspaceId, name });
    if (!secret) throw notFound('secret');
    await secretGuard.get()(manager, ctx.actor, name);
    await manager.delete(Secret, { id: secret.id });
    await recordAudit(manager, ctx.actor, { action: 'secret.deleted', subject: subjectOf(secret) });
  });
}

function requireName(name: string): string {
  if (/^[A-Za-z0-9][\w.-]{0,63}$/.test(name)) return name;
  throw badInput('name', 'Name a secret with up to 64 letters, digits, hyphens, dots or underscores.');
}

function requireValue(value: string): string {
  if (Buffer.byteLength(value) > LIMITS.secretBytes) {
    throw new ForgeError('TOO_LARGE', `A secret may be at most ${formatLimit(LIMITS.secretBytes)}.`, {
      field: 'value',
    });
  }
  if (value === '' || value.includes('\0'))
    throw badInput('value', 'A secret cannot be empty or hold a NUL.');
  return value;
}

function requireHosts(given: string[]): string[] {
  if (given.length > LIMITS.hostsPerSecret)
    throw badInput('hosts', `Give at most ${LIMITS.hostsPerSecret} hosts.`);
  const hosts = given.map((host) => host.trim().toLowerCase());
  if (hosts.every(isHostPattern)) return [...new Set(hosts)];
  throw badInput(
    'hosts',
    'Write each host as api.example.com or *.example.com, with a port at most: no scheme or path.',
  );
}

function reachesFurther(hosts: string[], before: string[]): boolean {
  return before.length > 0 && (hosts.length === 0 || hosts.some((host) => !before.includes(host)));
}

function badInput(field: string, message: string): ForgeError {
  return new ForgeError('BAD_INPUT', message, { field });
}

function summaryOf({ sealed, ...summary }: Secret): SecretSummary {
  return summary;
}

function subjectOf({ id, name }: Secret): AuditEvent['subject'] {
  return { type: 'secret', id, name };
}
