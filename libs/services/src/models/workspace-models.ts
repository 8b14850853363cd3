import {
  type ModelDefinition,
  ModelSet,
  type ProviderDefinition,
  type SettingsProvider,
  type Stored,
} from '@forge/domain';
import type { Settings } from '@forge/host';
import type { EntityManager } from 'typeorm';
import { loadDocuments } from '../definitions/documents';
import { runSql } from '../platform/sql';

export type Versioned<T extends ModelDefinition | ProviderDefinition> = Stored<T> & { versionId: string };

/** What the admins have chosen, by name. */
export interface DefaultModels {
  chat: string | null;
  embedding: string | null;
}

/** The latest version of each of a workspace's models and providers, by name. Every member may use all of them. */
export interface WorkspaceModels {
  set: ModelSet;
  models: Versioned<ModelDefinition>[];
  providers: Versioned<ProviderDefinition>[];
  chosen: DefaultModels;
  /** For whatever names no chat model. */
  defaultModel: ModelDefinition | null;
}

export async function readDefaultModels(manager: EntityManager, workspaceId: string): Promise<DefaultModels> {
  const sql =
    'SELECT default_model AS chat, default_embedding_model AS embedding FROM workspaces WHERE id = $1';
  return (await runSql<DefaultModels>(manager, sql, [workspaceId]))[0] ?? { chat: null, embedding: null };
}

/** The workspace's choice, else FORGE_AI_MODEL, to which a model of that id or name gives a price and limits. */
export function defaultModelOf(
  settings: Settings,
  known: ModelDefinition[],
  chosen: string | null,
): ModelDefinition | null {
  const { defaultModel: id, providers } = settings;
  const ofWorkspace = known.find(({ name }) => name === chosen);
  if (ofWorkspace || !id) return ofWorkspace ?? null;
  const maker: SettingsProvider = id.startsWith('claude') ? 'anthropic' : 'openai';
  const provider = providers.gateway ? 'gateway' : maker;
  return (
    known.find((model) => model.provider === provider && model.id === id) ??
    known.find((model) => model.name === id) ?? { kind: 'model', name: 'default', provider, id }
  );
}

export async function readWorkspaceModels(
  manager: EntityManager,
  settings: Settings,
  workspaceId: string,
): Promise<WorkspaceModels> {
  const rows = await runSql<{ definitionId: string; versionId: string }>(
    manager,
    `SELECT d.id AS "definitionId", v.id AS "versionId" FROM definitions d
     JOIN definition_versions v ON (v.definition_id, v.version) = (d.id, d.latest_version)
     WHERE d.workspace_id = $1 AND d.deleted_at IS NULL AND d.namespace IN ('model', 'provider') ORDER BY d.name`,
    [workspaceId],
  );
  const documents = await loadDocuments(
    manager,
    rows.map(({ versionId }) => versionId),
  );
  const found = { model: [] as WorkspaceModels['models'], provider: [] as WorkspaceModels['providers'] };
  for (const row of rows) {
    const document = documents.get(row.versionId);
    if (document?.kind === 'model') found.model.push({ ...row, document });
    if (document?.kind === 'provider') found.provider.push({ ...row, document });
  }
  const chosen = await readDefaultModels(manager, workspaceId);
  return {
    set: new ModelSet((kind, name) => found[kind].find(({ document }) => document.name === name)),
    models: found.model,
    providers: found.provider,
    chosen,
    defaultModel: defaultModelOf(
      settings,
      found.model.map(({ document }) => document),
      chosen.chat,
    ),
  };
}
