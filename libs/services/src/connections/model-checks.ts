import { ForgeError, isSettingsProvider, type ListedModel } from '@forge/domain';
import { requireRole } from '../access/actors';
import { type Check, DEFAULT_MODEL, runCheck } from '../connections/checks';
import { getDefinition } from '../definitions/find';
import { chooseModel, modelsOf } from '../models/setup';
import type { Context } from '../platform/platform';

/** Has a worker try what agents need of it: a stream, a tool call and structured output. */
export async function testModel(ctx: Context, name: string | null | undefined): Promise<Check> {
  requireRole(ctx.actor, 'admin');
  const { stored } = await chooseModel(ctx, name);
  return runCheck(ctx, {
    subject: stored?.definitionId ?? DEFAULT_MODEL,
    versionId: stored?.versionId ?? null,
  });
}

/** Has a worker ask the provider. */
export async function listProviderModels(
  ctx: Context,
  name: string,
): Promise<{ error: string | null; models: ListedModel[] }> {
  requireRole(ctx.actor, 'admin');
  const id = isSettingsProvider(name) ? undefined : (await getDefinition(ctx, { kind: 'provider', name })).id;
  const stored = (await modelsOf(ctx)).providers.find(({ definitionId }) => definitionId === id);
  if (id && !stored) throw new ForgeError('NOT_FOUND', `The provider ${name} has been deleted.`);
  const { error, models } = await runCheck(ctx, {
    subject: id ?? name,
    versionId: stored?.versionId ?? null,
  });
  return { error, models: models ?? [] };
}
