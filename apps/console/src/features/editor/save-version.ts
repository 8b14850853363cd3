import type { Definition } from '@forge/domain';
import { client } from '../../api/client';
import { SaveDraftDocument, SaveUntrustedDraftDocument } from './editor.generated';

/**
 * Fails with CONFLICT unless `version` is still the latest. Returns what happened, in words. What is `untrusted` is
 * written as an import, which stays untrusted whoever writes it.
 */
export async function saveVersion(
  document: Definition,
  version: number,
  { untrusted }: { untrusted: boolean },
): Promise<string> {
  const { kind, name } = document;
  const variables = { text: JSON.stringify(document), base: { kind, name, version } };
  const mutation = untrusted ? SaveUntrustedDraftDocument : SaveDraftDocument;
  const { data } = await client.mutate({ mutation, variables });
  const [item] = data?.applyDefinitions.items ?? [];
  return item?.action === 'unchanged' ? 'Nothing has changed.' : `Saved as version ${item?.version}.`;
}
