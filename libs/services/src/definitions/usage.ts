import { type Definition, ForgeError, referencesOf, targetOf } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import type { Actor } from '../platform/platform';
import { keyOf, type Name } from './catalogue';
import { labelOf } from './find';
import { visibleDefinition } from './visibility';

interface Candidate {
  kind: string;
  name: string;
  version: number;
  latest: boolean;
  visible: boolean;
  document: Definition;
}

/** Throws IN_USE if a version that can still be started, the latest or the trusted one, refers to the target. */
export async function requireUnused(
  manager: EntityManager,
  actor: Actor,
  target: Name,
  label: string,
): Promise<void> {
  // A name needs no escaping in JSON, so a document without it as text cannot refer to it.
  const candidates = await manager.query<Candidate[]>(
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
  const users = candidates.filter(
    ({ document, latest }) =>
      (latest || !targetOf(document)) && referencesOf(document).map(keyOf).includes(keyOf(target)),
  );
  if (users.length === 0) return;

  const usedBy = [
    ...new Map(users.filter(({ visible }) => visible).map((user) => [labelOf(user), user])).values(),
  ];
  const names = usedBy.map(
    (user) => labelOf(user) + (user.latest ? '' : ` (its trusted version ${user.version})`),
  );
  if (users.some(({ visible }) => !visible)) names.push('something that is not shared with you');
  throw new ForgeError('IN_USE', `${label} is used by ${names.join(', ')}.`, {
    usedBy: usedBy.map(({ kind, name, version }) => ({ kind, name, version })),
  });
}
