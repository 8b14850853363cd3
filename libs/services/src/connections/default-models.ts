import { ForgeError } from '@forge/domain';
import { requireRole } from '../access/actors';
import { Workspace } from '../access/entities';
import { changeWorkspace } from '../access/workspace-lock';
import { recordAudit } from '../audit/record';
import { getDefinition, subjectOf } from '../definitions/find';
import { latestOf } from '../definitions/latest';
import { reindexCollections } from '../knowledge/apply';
import { getModelSetup, type ModelSetup } from '../models/setup';
import { type DefaultModels, readDefaultModels } from '../models/workspace-models';
import { deliverSoon } from '../platform/outbox';
import type { Context } from '../platform/platform';

/** What is left out stays as it is, and null takes a default away. */
export async function setDefaultModels(ctx: Context, input: Partial<DefaultModels>): Promise<ModelSetup> {
  const { actor } = ctx;
  requireRole(actor, 'admin');
  const posted = await changeWorkspace(ctx, async (manager) => {
    const defaults = await readDefaultModels(manager, actor.workspaceId);
    for (const type of ['chat', 'embedding'] as const) {
      const [before, name] = [defaults[type], input[type]];
      if (name === undefined || name === before) continue;
      const row = await getDefinition(ctx, { kind: 'model', name: name ?? before ?? '' }, manager);
      if (((await latestOf<'model'>(manager, row)).type ?? 'chat') !== type)
        throw new ForgeError(
          'BAD_INPUT',
          `${row.name} is not ${type === 'chat' ? 'a chat' : 'an embedding'} model.`,
          { field: type },
        );
      defaults[type] = name === null ? null : row.name;
      const action = name === null ? 'definition.defaultCleared' : 'definition.defaultSet';
      await recordAudit(manager, actor, { action, subject: subjectOf(row), details: { type } });
    }
    const columns = { defaultModel: defaults.chat, defaultEmbeddingModel: defaults.embedding };
    await manager.update(Workspace, { id: actor.workspaceId }, columns);
    return reindexCollections(manager, actor.workspaceId);
  });
  for (const message of posted) deliverSoon(ctx, message);
  return getModelSetup(ctx);
}
