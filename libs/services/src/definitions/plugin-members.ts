import { hash } from 'node:crypto';
import { type EntityManager, IsNull } from 'typeorm';
import { StoredDefinition } from '../definitions/entities';
import { findRows } from '../platform/rows';

/** Whoever may see them. Anything but a plugin has none. */
export async function membersOf(
  manager: EntityManager,
  { id, kind }: StoredDefinition,
): Promise<StoredDefinition[]> {
  return kind === 'plugin'
    ? findRows(manager, StoredDefinition, { pluginId: id, deletedAt: IsNull() }, ['kind', 'name'])
    : [];
}

/** Differs once any of them has been written, trusted, added or taken away. */
export function revisionOf(rows: StoredDefinition[], content: string = ''): string {
  const states = rows.map(
    ({ id, latestVersion, trustedVersion }) => `${id}@${latestVersion}/${trustedVersion}`,
  );
  return hash('sha256', [...new Set(states.sort()), content].join('\n'), 'base64url');
}
