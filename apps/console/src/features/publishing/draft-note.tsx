import { FilePen } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import type { DraftedFragment } from './publishing.generated';

interface LinkProps {
  of: { kind: string; name: string };
  /** Default: its draft, or else its latest. */
  version?: number;
  children: ReactNode;
}

export function ReviewLink({ of: { kind, name }, version, children }: LinkProps): ReactNode {
  return (
    <TextLink
      to="/review/$kind/$name"
      params={{ kind, name }}
      search={{ version: version?.toString() }}
      underline="always"
    >
      {children}
    </TextLink>
  );
}

export function liveWords(liveVersion: number): string {
  return liveVersion > 0
    ? `Triggers and callers get version ${liveVersion}.`
    : 'Nothing is live yet, so no trigger or caller can use it.';
}

/** Says that there is a draft, and what is live meanwhile. */
export function DraftNote({ definition }: { definition: DraftedFragment }): ReactNode {
  const { draft, version, liveVersion } = definition;
  if (!draft) return null;
  return (
    <Note tone={draft.baseVersion === version ? 'neutral' : 'attention'} icon={FilePen}>
      {draft.author.name} saved a draft, version {draft.version}, <RelativeTime at={draft.createdAt} />.{' '}
      {liveWords(liveVersion)}{' '}
      {draft.baseVersion !== version && `The draft lacks the changes of version ${version}. `}
      <ReviewLink of={definition}>Review the draft</ReviewLink>
    </Note>
  );
}
