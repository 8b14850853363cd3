import { ForgeError } from '@forge/domain';
import type { StoredDefinition } from './entities';

/**
 * What a run asks for: a published version of its target, or the draft of everything that has one. With nothing, it
 * gets what is live. Where nothing has a draft, `draft` is refused and `draftOrLatest` is not.
 */
export type Wanted = number | 'draft' | 'draftOrLatest' | null | undefined;

export interface VersionChoice {
  /** A published one. */
  version?: number | null;
  /** Takes the draft of the target, and of everything that it uses, wherever there is one. */
  draft?: boolean | null;
}

export function wantedBy({ version, draft }: VersionChoice): Wanted {
  if (draft && typeof version === 'number')
    throw new ForgeError('BAD_INPUT', 'Ask for the draft or for a version, not both.', { field: 'version' });
  return draft ? 'draft' : version;
}

/** The version that a run gets unless it asks for another: the last trusted one, or else the latest. 0 if none is published. */
export function liveVersionOf(row: Pick<StoredDefinition, 'trustedVersion' | 'latestVersion'>): number {
  return row.trustedVersion ?? row.latestVersion;
}

/** `liveVersionOf` as SQL over `definitions d`. */
export const LIVE_VERSION = 'coalesce(d.trusted_version, d.latest_version)';

/**
 * Joins to `definitions d` the version that a run gets, as `v`. `target` and `number` are SQL for the id of the run's
 * target and for the version of it that is wanted, if any. A collection is taken as it is shared now.
 */
export function joinVersionForRun(drafts: boolean, target: string, number: string): string {
  const draft = `WHEN d.draft_version IS NOT NULL THEN d.draft_version WHEN d.id = ${target} THEN d.latest_version`;
  return `JOIN definition_versions v ON v.definition_id = d.id AND ${drafts ? '' : 'NOT v.draft AND'} v.version = CASE
    WHEN d.id = ${target} AND ${number} IS NOT NULL THEN ${number} ${drafts ? draft : ''}
    WHEN d.kind = 'collection' THEN d.latest_version ELSE ${LIVE_VERSION} END`;
}
