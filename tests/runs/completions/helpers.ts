import type { ProviderApi } from '@forge/domain';
import type { ModelScript } from '../../support/model-server';
import type { Scene } from '../../support/scene';
import type { World } from '../../support/world';

export const agent = { kind: 'agent', tools: ['billing/*'] };
/** Asks for these calls, then replies with their results. */
export const calling =
  (...toolCalls: { name: string; args?: unknown }[]) =>
  ({ toolResults }: { toolResults: string[] }) =>
    toolResults.join(' | ') || { toolCalls };

/** Defines a model that answers by this script. Returns the way to its requests. */
export async function addSpare(
  world: World,
  s: Scene,
  name: string,
  script: ModelScript,
  fields: object = {},
) {
  // The stand-in treats such an id as it does a model that reasons.
  const id = `gpt-5-${name}-${s.workspaceId}`;
  world.scripts.set(id, script);
  await s.define([{ kind: 'model', name, provider: 'gateway', id, ...fields }]);
  return () => world.model.requests.filter(({ model }) => model === id);
}

/** Moves the scene's model to the provider `eu`, which the operator defines. */
export async function onProvider(world: World, s: Scene, api: ProviderApi, script: ModelScript) {
  await s.secret('EU_KEY', 'sk-of-eu');
  await s.define([{ kind: 'provider', name: 'eu', api, url: world.model.url, apiKey: { secret: 'EU_KEY' } }]);
  return addSpare(world, s, 'small', script, { provider: 'eu' });
}

export async function modelCalls(s: Scene, id: string): Promise<any[]> {
  const calls = 'kind status reasoning cachedInputTokens model { name provider inPlaceOf }';
  const { run } = await s.gql(
    `{ run(id: "${id}") { visits(first: 10) { nodes { calls(first: 20) { nodes { ${calls} } } } } } }`,
  );
  return run.visits.nodes
    .flatMap((visit: any) => visit.calls.nodes)
    .filter(({ kind }: any) => kind === 'model');
}
