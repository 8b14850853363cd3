import type { Definition } from '@forge/domain';
import { client } from '../../api/client';
import { notifyDone } from '../../ui/notify';
import { baseInputOf, type BaseVersion, tellWarnings } from '../definitions/write';
import { SaveDraftDocument, SaveUntrustedDraftDocument } from './editor.generated';

export interface Saved extends BaseVersion {
  trusted: boolean;
  trustedVersion: number | null;
}

export const STILL_UNSAVED = 'What you typed meanwhile is not saved yet.';

interface Options {
  /** It is written as an import, which stays untrusted whoever writes it. */
  untrusted: boolean;
  /** The person has seen its warnings. Default: false. */
  warned?: boolean;
}

/** Fails with CONFLICT unless `base` is still the latest, and otherwise says what happened. With no `base`, it is new. */
export async function saveVersion(
  document: Definition,
  base: BaseVersion | undefined,
  { untrusted, warned }: Options,
): Promise<Saved> {
  const variables = { text: JSON.stringify(document), base: baseInputOf(document, base) };
  const mutation = untrusted ? SaveUntrustedDraftDocument : SaveDraftDocument;
  const { data } = await client.mutate({ mutation, variables });
  const { items: [item] = [], problems = [] } = data?.applyDefinitions ?? {};
  if (!item?.definitionId) throw new Error('Forge did not say what it saved.');
  const { definitionId: id, action, version, trusted, trustedVersion } = item;
  notifyDone(action === 'unchanged' ? 'Nothing has changed.' : `Saved as version ${version}.`);
  if (!warned) tellWarnings(problems);
  return { id, version, trusted, trustedVersion };
}
