import {
  ForgeError,
  hasDraft,
  type Namespace,
  type Pin,
  pinKey,
  type PinnedSet,
  type Pins,
  referencesOf,
  type Runnable,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { unlimited } from '../access/actors';
import { loadDocuments } from '../definitions/documents';
import type { StoredDefinition } from '../definitions/entities';
import { joinVersionForRun, type Wanted } from '../definitions/versions';
import { canSeeDefinition, requireSeesDrafts, type Sharing } from '../definitions/visibility';
import { openPins } from '../journal/plan';
import { defaultModelOf } from '../models/workspace-models';
import { inPipeline, type Pipeline } from '../platform/pipeline';
import type { Context } from '../platform/platform';
import { runSql } from '../platform/sql';

type Row = Omit<Pin, 'draft'> & { namespace: Namespace; name: string; isDefault: boolean; draft: boolean };

/** Pins the target and all that it refers to, at the versions that `joinVersionForRun` gives. One snapshot, so that no apply is seen by half. */
export function pinDefinitions(
  ctx: Context,
  target: Pick<StoredDefinition, 'id' | 'name'>,
  version?: Wanted,
  inItsPlace?: Runnable,
): Promise<PinnedSet> {
  const drafts = typeof version === 'string';
  if (drafts) requireSeesDrafts(ctx.actor);
  const pin = async (pipeline: Pipeline): Promise<PinnedSet> => {
    const { manager } = pipeline;
    const read = async (where: string, parameters: unknown[]): Promise<Row[]> => {
      const rows = await pipeline.query<Row & Sharing>(
        `SELECT d.namespace, d.name, d.id AS "definitionId", v.id AS "versionId", v.version, v.trusted, v.draft,
           d.namespace = 'model' AND d.name = (SELECT default_model FROM workspaces WHERE id = d.workspace_id) AS "isDefault",
           d.workspace_id AS "workspaceId", d.visibility, d.author_id AS "authorId", d.shared_with AS "sharedWith",
           d.shared_groups AS "sharedGroups"
         FROM definitions d ${joinVersionForRun(drafts, '$1', '$2::int')}
         WHERE d.workspace_id = $3 AND (${where}) AND (d.deleted_at IS NULL OR (d.id = $1 AND d.id = d.workspace_id))`,
        [target.id, drafts ? null : version, ctx.actor.workspaceId, ...parameters],
      );
      return rows.filter((row) =>
        canSeeDefinition(row.definitionId === target.id ? ctx.actor : unlimited(ctx.actor), {
          ...row,
          id: row.definitionId,
        }),
      );
    };

    const first = await read(`d.id = $1 OR d.namespace IN ('model', 'provider')`, []);
    let level = first.filter((row) => row.definitionId === target.id);
    if (level.length === 0)
      throw new ForgeError('NOT_FOUND', `${target.name} has no such published version.`);

    const standIn = inItsPlace && level[0] && { versionId: level[0].versionId, document: inItsPlace };

    const models = first.filter((row) => row.namespace === 'model');
    const documents = await loadDocuments(
      manager,
      models.map((row) => row.versionId),
    );
    const known = [...documents.values()].filter((model) => model.kind === 'model');
    const defaultModel = defaultModelOf(
      ctx.settings,
      known,
      models.find((row) => row.isDefault)?.name ?? null,
    );
    // Its provider and its fallbacks are pinned with it.
    level.push(...models.filter((row) => documents.get(row.versionId) === defaultModel));

    const definitions: Pins['definitions'] = {};
    while (level.length > 0) {
      for (const { namespace, name, definitionId, versionId, version, trusted, draft } of level)
        definitions[pinKey(namespace, name)] = {
          definitionId,
          versionId,
          version,
          trusted,
          ...(draft && { draft }),
        };
      const wanted = await referredTo(manager, level, definitions, standIn);
      if (wanted.size === 0) break;
      level = first.filter(({ namespace, name }) => wanted.has(pinKey(namespace, name)));
      if (level.length < wanted.size)
        level = await read(`d.namespace || '/' || d.name = ANY($4)`, [[...wanted.keys()]]);
      const found = new Set(level.map(({ namespace, name }) => pinKey(namespace, name)));
      if ([...wanted].some(([key, required]) => required && !found.has(key))) {
        throw new ForgeError(
          'FORBIDDEN',
          `${target.name} uses something that was deleted, or that you cannot use.`,
        );
      }
    }
    const pins = { definitions, defaultModel, ...(standIn && { standIn }) };
    if (version === 'draft' && !hasDraft(pins))
      throw new ForgeError('NOT_FOUND', `${target.name} has no draft, and nor has anything that it uses.`);
    return openPins(manager, pins);
  };
  return inPipeline(ctx.db, pin, 'REPEATABLE READ');
}

/** The same versions, with the trust that each has now. */
export async function withTrustOfToday(manager: EntityManager, { pins }: PinnedSet): Promise<PinnedSet> {
  const entries = Object.entries(pins.definitions);
  const marked = await runSql<{ id: string }>(
    manager,
    'SELECT id FROM definition_versions WHERE id = ANY($1) AND trusted',
    [entries.map(([, pin]) => pin.versionId)],
  );
  const trusted = new Set(marked.map(({ id }) => id));
  const definitions = Object.fromEntries(
    entries.map(([key, pin]) => [key, { ...pin, trusted: trusted.has(pin.versionId) }]),
  );
  return openPins(manager, { ...pins, definitions });
}

/** Whether each that is not pinned yet is required, by its key. */
async function referredTo(
  manager: EntityManager,
  rows: Row[],
  pinned: Pins['definitions'],
  standIn: Pins['standIn'],
): Promise<Map<string, boolean>> {
  const documents = await loadDocuments(
    manager,
    rows.map((row) => row.versionId),
  );
  if (standIn && documents.has(standIn.versionId)) documents.set(standIn.versionId, standIn.document);
  const wanted = new Map<string, boolean>();
  for (const { namespace, name, optional } of [...documents.values()].flatMap(referencesOf)) {
    const key =
      namespace === 'secret' || namespace === 'plugin' || namespace === 'group'
        ? undefined
        : pinKey(namespace, name);
    if (key && !(key in pinned)) wanted.set(key, wanted.get(key) === true || !optional);
  }
  return wanted;
}

/** Why what a run of `first` spends cannot be held to a cap, if it cannot. */
export function whyUncappable(pinned: PinnedSet, first: Runnable): string | undefined {
  if (pinned.stepsFrom(first).some((place) => pinned.engineOf(...place) === 'runs'))
    return 'a step of it is performed by a runtime, which makes its own model calls.';
  return pinned
    .modelsFrom(first)
    .map((model) => (model && pinned.models.whyUnpriced(model)) ?? undefined)
    .find(Boolean);
}

/** A cap that cannot be enforced is refused. */
export function requireEnforceableCaps(pinned: PinnedSet, target: Runnable): void {
  for (const capped of pinned.reachableFrom(target).filter((each) => each.limits?.spendUsd !== undefined)) {
    const why = whyUncappable(pinned, capped);
    if (why)
      throw new ForgeError('BAD_INPUT', `${capped.name} has a spend cap, which cannot be enforced: ${why}`);
  }
}
