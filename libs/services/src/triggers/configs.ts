import { configNamesOf, declaresConfig, type Pin, pinKey, type PinnedSet, type Scope } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { LIVE_VERSION } from '../definitions/versions';
import { openPins } from '../journal/plan';
import { runSql } from '../platform/sql';
import type { Trigger } from './trigger';

/** Adds the configs that the trigger itself reads to its target's pins, each at its last trusted version if it has one. */
export async function withConfigsOf(
  manager: EntityManager,
  trigger: Trigger,
  pinned: PinnedSet,
): Promise<PinnedSet> {
  const names = configNamesOf(trigger.document).filter((name) => !pinned.has('config', name));
  if (names.length === 0) return pinned;
  const rows = await runSql<Pin & { name: string }>(
    manager,
    `SELECT d.name, d.id AS "definitionId", v.id AS "versionId", v.version, v.trusted FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, ${LIVE_VERSION})
     WHERE d.workspace_id = $1 AND d.namespace = 'config' AND d.name = ANY($2) AND d.deleted_at IS NULL`,
    [trigger.workspaceId, names],
  );
  const added = Object.fromEntries(rows.map(({ name, ...pin }) => [pinKey('config', name), pin]));
  return openPins(manager, { ...pinned.pins, definitions: { ...pinned.pins.definitions, ...added } });
}

/** What `config` holds in the trigger's own templates. A variable of that name, in its target, wins. */
export function configOfTrigger({ document, target }: Trigger, pinned: PinnedSet): Scope['config'] {
  return declaresConfig(pinned.byId(target.id)) ? undefined : pinned.configOf(document);
}

export function readsOnlyTrusted(trigger: Trigger, pinned: PinnedSet): boolean {
  return (
    !configOfTrigger(trigger, pinned) ||
    pinned.configsReadBy(trigger.document).every(({ trusted }) => trusted)
  );
}
