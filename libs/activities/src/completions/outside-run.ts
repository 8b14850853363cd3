import { type ChatRequest, type Completion, inputTokenBound, longestReply } from '@forge/clients';
import { LIMITS, type ModelDefinition } from '@forge/domain';
import {
  type Account,
  type AvailableModel,
  makePaidCall,
  type Platform,
  readWorkspaceModels,
  withAvailableModel,
} from '@forge/services';
import { tracedChat } from '../spans';
import { requireChatModel } from './models';

export interface OutsideCall extends Account {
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

/** Sends it, and books it in the ledger. */
export function paidChat(platform: Platform, account: Account, request: ChatRequest): Promise<Completion> {
  const { model, messages, tools, maxOutputTokens } = request;
  const output = maxOutputTokens ?? model.maxOutputTokens ?? LIMITS.assumedOutputTokens;
  return makePaidCall(platform, {
    account,
    model,
    worst: { input: inputTokenBound(messages, tools), output },
    mostOutput: maxOutputTokens ?? longestReply(model, messages, tools),
    send: (allowed) => tracedChat({ ...request, maxOutputTokens: allowed ?? maxOutputTokens }),
    usageOf: ({ usage }) => usage,
  });
}
