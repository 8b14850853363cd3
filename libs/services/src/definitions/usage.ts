import { type Definition, type DefinitionKind, ForgeError, referencesOf, targetOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { requireRole } from '../access/actors';
import type { Actor, Context } from '../platform/platform';
import { runSql } from '../platform/sql';
import { keyOf, type Name } from './catalogue';
import { type DefinitionName, getDefinition, labelOf } from './find';
import { visibleDefinition } from './visibility';

export interface Referrer {
  kind: string;
  name: string;
  version: number;
  latest: boolean;
  visible: boolean;
  document: Definition;
}

/** The versions that refer to the target and can still be started: the latest ones, and the trusted ones. */
export async function findUsers(manager: EntityManager, actor: Actor, target: Name): Promise<Referrer[]> {
  // A name needs no escaping in JSON, so a document without it as text cannot refer to it.
  const candidates = await runSql<Referrer>(
    manager,
    `SELECT d.kind, d.name, v.version, v.document,
       v.version = d.latest_version AS latest, ${visibleDefinition('d', actor)} AS visible
     FROM definitions d
     JOIN definition_versions v ON v.definition_id = d.id AND v.version IN (d.latest_version, d.trusted_version)
     WHERE d.workspace_id = $1 AND d.deleted_at IS NULL AND (d.namespace, d.name) <> ($2, $3)
       AND strpos(v.document::text, $3) > 0
     ORDER BY d.kind, d.name, v.version`,
    [actor.workspaceId, target.namespace, target.name],
  );
  // What has a target goes by its latest version alone.
  return candidates.filter(
    ({ document, latest }) =>
      (latest || !targetOf(document)) && referencesOf(document).map(keyOf).includes(keyOf(target)),
  );
}

function visibleOnes(users: Referrer[]): Referrer[] {
  return [...new Map(users.filter(({ visible }) => visible).map((user) => [labelOf(user), user])).values()];
}

/** As far as the actor may know them. */
export function describeUsers(users: Referrer[]): string[] {
  const names = visibleOnes(users).map(
    (user) => labelOf(user) + (user.latest ? '' : ` (its trusted version ${user.version})`),
  );
  return users.every(({ visible }) => visible) ? names : [...names, 'something that is not shared with you'];
}

/** Throws IN_USE if anything refers to the target. */
export async function requireUnused(
  manager: EntityManager,
  actor: Actor,
  target: Name,
  label: string,
): Promise<void> {
  const users = await findUsers(manager, actor, target);
  if (users.length === 0) return;
  throw new ForgeError('IN_USE', `${label} is used by ${describeUsers(users).join(', ')}.`, {
    usedBy: visibleOnes(users).map(({ kind, name, version }) => ({ kind, name, version })),
  });
}

export function requireSecretUnused(manager: EntityManager, actor: Actor, name: string): Promise<void> {
  return requireUnused(manager, actor, { namespace: 'secret', name }, `The secret ${name}`);
}

export interface UsedBy {
  /** Each at the newest of its versions that can still be started and refers to it. */
  users: { kind: DefinitionKind; name: string; version: number; latest: boolean }[];
  /** So does something that is not shared with the actor. */
  hidden: boolean;
}

/** What refers to a definition of any kind. */
export async function findUsedBy(ctx: Context, target: DefinitionName): Promise<UsedBy> {
  requireRole(ctx.actor, 'builder');
  const users = await findUsers(
    ctx.db.manager,
    ctx.actor,
    await getDefinition(ctx, { ...target, drafts: true }),
  );
  return {
    users: visibleOnes(users).map(({ document: { kind, name }, version, latest }) => ({
      kind,
      name,
      version,
      latest,
    })),
    hidden: users.some(({ visible }) => !visible),
  };
}
