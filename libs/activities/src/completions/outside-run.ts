import type { ModelDefinition } from '@forge/domain';
import { type AvailableModel, type Platform, readWorkspaceModels, withAvailableModel } from '@forge/services';
import { requireChatModel } from './models';

export interface OutsideCall {
  workspaceId: string;
  /** Names the call, the same at each try of it. */
  holder: string;
  /** As it was when the work began. Its provider and its fallbacks are taken as they are now. */
  model: ModelDefinition;
}

/** For a call that no run makes. Throws `ModelBusy`, or what the call throws. */
export async function withChatModel<T>(
  platform: Platform,
  { workspaceId, holder, model }: OutsideCall,
  call: (available: AvailableModel) => Promise<T>,
): Promise<T> {
  const { set: models } = await readWorkspaceModels(platform.db.manager, platform.settings, workspaceId);
  return withAvailableModel(
    platform,
    { workspaceId, holder, models },
    requireChatModel(platform.settings, model),
    call,
  );
}
