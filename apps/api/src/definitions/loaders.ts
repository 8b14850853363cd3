import type { Definition } from '@forge/domain';
import { type DefinitionVersion, findBarred, findVersions } from '@forge/services';
import { defineLoader } from '../graphql/loaders';
import type { ApiRequest } from '../graphql/request';
import type { DefinitionType } from './types';

/** By `<definition id>@<version>`. */
export const loadVersion = defineLoader<DefinitionVersion>(async (ctx, keys) => {
  const wanted = keys
    .map((key) => key.split('@'))
    .map(([id = '', number]) => ({ definitionId: id, version: Number(number) }));
  const versions = await findVersions(ctx, wanted);
  return new Map(versions.map((found) => [`${found.definitionId}@${found.version}`, found]));
});

export async function loadDocument(request: ApiRequest, key: string): Promise<Definition | undefined> {
  return (await loadVersion(request, key))?.document;
}

/** Of what is only a draft, that. */
export function loadLatest(
  request: ApiRequest,
  { id, latestVersion, draftVersion }: DefinitionType,
): Promise<Definition | undefined> {
  return loadDocument(request, `${id}@${latestVersion || draftVersion}`);
}

export const loadBarred = defineLoader<string>(findBarred);
