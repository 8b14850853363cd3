import type { Runnable } from '@forge/domain';
import { Checkbox } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { asRunnable } from '../definitions/documents';
import type { VersionsFragment } from './start.generated';

export interface VersionChoice {
  /** Set only when the person has asked for the edit that nobody has trusted yet. */
  asked: number | undefined;
  /** That of the version which will run. */
  document: Runnable | undefined;
  /** Offers that edit, if there is one. */
  control: ReactNode;
}

/** Which version to start: the last trusted one, unless the person asks for a newer. `lastRan` keeps an earlier choice. */
export function useVersionChoice(versions: VersionsFragment | undefined, lastRan?: number): VersionChoice {
  // By id, so that a choice does not follow the person to another agent.
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  if (!versions) return { asked: undefined, document: undefined, control: null };
  const { id, version, trustedVersion, document, trustedDocument } = versions;
  if (trustedVersion === null || trustedVersion === version)
    return { asked: undefined, document: asRunnable(document), control: null };

  const triesEdit = chosen[id] ?? (lastRan !== undefined && lastRan > trustedVersion);
  return {
    asked: triesEdit ? version : undefined,
    document: asRunnable(triesEdit ? document : trustedDocument),
    control: (
      <Checkbox
        label={`Try version ${version}, which is untrusted`}
        description={`Otherwise the trusted version ${trustedVersion} runs.`}
        checked={triesEdit}
        onChange={({ target }) => setChosen({ [id]: target.checked })}
      />
    ),
  };
}
