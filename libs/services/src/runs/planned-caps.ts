import {
  type Definition,
  isRunnable,
  type Namespace,
  namespaceOf,
  pinKey,
  PinnedSet,
  type Problem,
  problemAt,
} from '@forge/domain';
import { isWrite } from '../definitions/change';
import { loadDocuments } from '../definitions/documents';
import type { DefinitionHandler, Planning } from '../definitions/handlers';
import { LIVE_VERSION } from '../definitions/versions';
import { visibleDefinition } from '../definitions/visibility';
import { defaultModelOf, readDefaultModels } from '../models/workspace-models';
import { runSql } from '../platform/sql';
import { whyUncappable } from './pinning';

/** Why what a run of the named agent or workflow spends cannot be held to a cap, if it cannot. */
export type CapFault = (name: string) => string | undefined;

/** The kinds that decide whether a cap can be enforced. */
export const PRICED: Namespace[] = ['runnable', 'model', 'provider'];

/** As things stand, and once the changes are written. It judges only what the actor can see. */
export async function capFaults({
  manager,
  ctx,
  changes,
}: Planning): Promise<Record<'before' | 'after', CapFault>> {
  const rows = await runSql<{ id: string }>(
    manager,
    `SELECT v.id FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, ${LIVE_VERSION})
     WHERE ${visibleDefinition('d', ctx.actor)} AND d.deleted_at IS NULL AND d.namespace = ANY($1)`,
    [PRICED],
  );
  const saved = [
    ...(
      await loadDocuments(
        manager,
        rows.map(({ id }) => id),
      )
    ).values(),
  ];
  const written = [...changes.values()].flatMap(({ item, definition }) => (isWrite(item) ? definition : []));
  const { chat } = await readDefaultModels(manager, ctx.actor.workspaceId);

  function faultAmong(all: Definition[]): CapFault {
    const documents = new Map(all.map((each) => [pinKey(namespaceOf(each.kind), each.name), each]));
    const models = [...documents.values()].filter((each) => each.kind === 'model');
    const definitions = Object.fromEntries(
      [...documents.keys()].map((key) => [
        key,
        { definitionId: key, versionId: key, version: 0, trusted: false },
      ]),
    );
    const pinned = new PinnedSet(
      { definitions, defaultModel: defaultModelOf(ctx.settings, models, chat) },
      documents,
    );
    return (name) => {
      try {
        return whyUncappable(pinned, pinned.get('runnable', name).document);
      } catch (error) {
        // It names something that is missing or hidden, which the check of references reports.
        if (error instanceof RangeError) return undefined;
        throw error;
      }
    };
  }
  return { before: faultAmong(saved), after: faultAmong([...saved, ...written]) };
}

/** Only a warning, since the price can be given later, and whoever starts a run is told why it is refused. */
async function unenforceableCaps(planning: Planning): Promise<Problem[]> {
  const capped = [...planning.changes].filter(
    ([, { item, definition }]) =>
      isWrite(item) && isRunnable(definition) && definition.limits?.spendUsd !== undefined,
  );
  if (capped.length === 0) return [];
  const { after } = await capFaults(planning);
  return capped.flatMap(([source, { item }]) => {
    const why = after(item.name);
    const message = `no run will start, since this cap cannot be enforced: ${why}`;
    return why ? problemAt(source, { severity: 'warning', path: ['limits', 'spendUsd'], message }) : [];
  });
}

export const cappedRunnables: DefinitionHandler = { check: unenforceableCaps };
