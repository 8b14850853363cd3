import {
  type CollectionDefinition,
  DEFAULT_LANGUAGE,
  type Language,
  type ModelDefinition,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Catalogue } from '../definitions/catalogue';
import type { StoredDefinition } from '../definitions/entities';
import type { DefinitionHandler, Writing } from '../definitions/handlers';
import { readDefaultModels } from '../models/workspace-models';
import { post, type Posted } from '../platform/outbox';
import { asJson, runSql } from '../platform/sql';
import { lockPassages } from './passages';
import { dropVectors } from './vectors';

/** Brings the indexes into line with the versions that were just written: a new language or model redoes them. */
async function syncCollections({ manager, ctx, writes }: Writing): Promise<Posted[]> {
  const matters = writes.some(({ item }) => item.kind === 'collection' || item.kind === 'model');
  return matters ? reindexCollections(manager, ctx.actor.workspaceId) : [];
}

/** Only those whose language or model is no longer the one that they were indexed with. */
export async function reindexCollections(manager: EntityManager, workspaceId: string): Promise<Posted[]> {
  const { embedding } = await readDefaultModels(manager, workspaceId);
  const catalogue = await Catalogue.open(manager, workspaceId);
  await catalogue.load(catalogue.rows.filter(({ kind }) => kind === 'collection' || kind === 'model'));
  const posted: Posted[] = [];
  for (const row of catalogue.rows.filter(({ kind }) => kind === 'collection')) {
    const { language = DEFAULT_LANGUAGE, embeddingModel = embedding ?? '' } = catalogue.document(
      row,
    ) as CollectionDefinition;
    const named = catalogue.row({ namespace: 'model', name: embeddingModel });
    const model = named && (catalogue.document(named) as ModelDefinition);
    if (await syncIndex(manager, row.id, language, model))
      posted.push(await post(manager, { kind: 'ingest', runId: row.id }));
  }
  return posted;
}

/** True if its documents are queued again. */
async function syncIndex(
  manager: EntityManager,
  id: string,
  language: Language,
  model: ModelDefinition | undefined,
): Promise<boolean> {
  const modelKey = model ? `${model.provider}/${model.id}` : null;
  const sql = 'SELECT language, model_key AS "modelKey" FROM collections WHERE id = $1';
  const [before] = await runSql<{ language: Language; modelKey: string | null }>(manager, sql, [id]);
  const redoes = before && (before.language !== language || before.modelKey !== modelKey);
  if (redoes) await lockPassages(manager, id);
  await runSql(
    manager,
    `INSERT INTO collections (id, language, model, model_key) VALUES ($1, $2, $3, $4)
     ON CONFLICT (id) DO UPDATE SET language = $2, model = $3, model_key = $4`,
    [id, language, asJson(model), modelKey],
  );
  if (!redoes) return false;
  await runSql(
    manager,
    `UPDATE documents SET status = 'queued', error = NULL, embedded = 0, revision = revision + 1 WHERE collection_id = $1`,
    [id],
  );
  await dropVectors(manager, id);
  return true;
}

/** Its documents and its golden set go with it. */
async function dropCollection(manager: EntityManager, { id, kind }: StoredDefinition): Promise<void> {
  if (kind !== 'collection') return;
  await lockPassages(manager, id);
  await runSql(manager, 'DELETE FROM collections WHERE id = $1', [id]);
}

export const collectionDefinitions: DefinitionHandler = {
  onWrite: (writing) => () => syncCollections(writing),
  onDelete: dropCollection,
};
