import type { Runnable } from '@forge/domain';
import { Checkbox } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { asRunnable } from '../definitions/documents';
import type { VersionsFragment } from './start.generated';

/** What to run in place of the live version: the drafts, or the edit that nobody has trusted yet. */
export type Tried = 'draft' | 'edit';

interface VersionChoice {
  /** The arguments that ask for it. None for the live version. */
  asked: { version?: number; draft?: true };
  /** That of the version which will run. */
  document: Runnable | undefined;
  /** Offers whichever of the two there is. */
  control: ReactNode;
}

/** What to start: the live version, unless the person asks for something newer. `last` keeps an earlier run's choice. */
export function useVersionChoice(
  versions: VersionsFragment | undefined,
  last?: { version: number; ofDraft: boolean } | Tried,
): VersionChoice {
  // By id, so that a choice does not follow the person to another agent.
  const [chosen, setChosen] = useState<Record<string, Tried | 'live'>>({});
  if (!versions) return { asked: {}, document: undefined, control: null };
  const { id, version, liveVersion, draft, document, trustedDocument } = versions;
  const offers = { draft: Boolean(draft) || last === 'draft', edit: liveVersion !== version, live: true };
  const earlier =
    typeof last === 'object' ? (last.ofDraft ? 'draft' : last.version > liveVersion && 'edit') : last;
  const wanted = version === 0 ? 'draft' : (chosen[id] ?? (earlier || 'live'));
  const choice = offers[wanted] ? wanted : 'live';
  const box = (tried: Tried, label: string, description: string): ReactNode =>
    offers[tried] && (
      <Checkbox
        label={label}
        description={description}
        checked={choice === tried}
        disabled={version === 0}
        onChange={({ target }) => setChosen({ [id]: target.checked ? tried : 'live' })}
      />
    );
  const documents = { draft: draft?.document ?? document, edit: document, live: trustedDocument ?? document };
  return {
    asked: choice === 'draft' ? { draft: true } : choice === 'edit' ? { version } : {},
    document: asRunnable(documents[choice]),
    control: (offers.draft || offers.edit) && (
      <>
        {box(
          'draft',
          draft ? `Try the draft, version ${draft.version}` : 'Try the drafts of what it uses',
          version === 0 ? 'Nothing is live yet.' : `Otherwise the live version ${liveVersion} runs.`,
        )}
        {box(
          'edit',
          `Try version ${version}, which is untrusted`,
          `Otherwise the trusted version ${liveVersion} runs.`,
        )}
      </>
    ),
  };
}
