import {
  type Definition,
  type DefinitionKind,
  type DefinitionOf,
  isTrustedWrite,
  type Json,
  type Role,
} from '@forge/domain';
import { client } from '../../api/client';
import { notifyDone } from '../../ui/notify';
import { asDocument } from '../definitions/documents';
import { baseInputOf, type BaseVersion, tellWarnings } from '../definitions/write';
import type { DraftedFragment } from '../publishing/publishing.generated';
import { SaveEditedDocument, SaveUntrustedDocument } from './editor.generated';

export interface Saved extends BaseVersion {
  trusted: boolean;
  trustedVersion: number | null;
  /** This version is not published. */
  isDraft?: boolean;
  /** The one that runs get, or 0. */
  liveVersion: number;
}

/** What an editor opens: the draft, or with none, the latest version. */
export function openedOf<K extends DefinitionKind>(
  definition: DraftedFragment & { document: Json },
): Saved & { document: DefinitionOf<K> } {
  const { id, trustedVersion, liveVersion, draft } = definition;
  const { version, trusted, document } = draft ?? definition;
  return {
    id,
    version,
    trusted,
    trustedVersion,
    liveVersion,
    isDraft: Boolean(draft),
    document: asDocument<K>(document),
  };
}

/** Otherwise it is saved as a draft and reviewed: a draft may hold a colleague's work, and runs keep to a trusted version. */
export function publishesAtOnce(role: Role, base: Saved | undefined, untrusted: boolean): boolean {
  if (base?.isDraft) return false;
  return (
    !base?.trustedVersion ||
    isTrustedWrite({ role, direct: !untrusted, base: base.trusted ? 'trusted' : 'untrusted' })
  );
}

export const STILL_UNSAVED = 'What you typed meanwhile is not saved yet.';

interface Options {
  /** It is written as an import, which stays untrusted whoever writes it. */
  untrusted: boolean;
  /** The person has seen its warnings. Default: false. */
  warned?: boolean;
  /** Changes nothing that is live. Default: false. */
  draft?: boolean;
}

/** Fails with CONFLICT unless `base` is still the latest, and otherwise says what happened. With no `base`, it is new. */
export async function saveVersion(
  document: Definition,
  base: (BaseVersion & Partial<Saved>) | undefined,
  { untrusted, warned, draft }: Options,
): Promise<Saved> {
  const variables = { text: JSON.stringify(document), base: baseInputOf(document, base), draft };
  const mutation = untrusted ? SaveUntrustedDocument : SaveEditedDocument;
  const { data } = await client.mutate({ mutation, variables });
  const { items: [item] = [], problems = [] } = data?.applyDefinitions ?? {};
  if (!item?.definitionId) throw new Error('Forge did not say what it saved.');
  const { definitionId: id, action, version, trusted, trustedVersion } = item;
  const saved =
    draft && !item.draft
      ? 'It is as it is published, so no draft is left.'
      : `Saved as ${draft ? 'a draft, ' : ''}version ${version}.`;
  notifyDone(action === 'unchanged' ? 'Nothing has changed.' : saved);
  if (!warned) tellWarnings(problems);
  const liveVersion = trustedVersion ?? (item.draft ? (base?.liveVersion ?? 0) : version);
  return { id, version, trusted, trustedVersion, isDraft: item.draft, liveVersion };
}
