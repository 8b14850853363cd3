import type { ReactNode } from 'react';
import { TextLink } from './links';

/** A page's path under docs/ without `.md`, and perhaps `#heading`. A test checks that each one in the console exists. */
export type ManualAddress = `${'start' | 'guides' | 'reference' | 'operating'}/${string}`;

export function ManualLink({ to }: { to: ManualAddress }): ReactNode {
  const [page, hash] = to.split('#');
  return (
    <TextLink to="/manual/$" params={{ _splat: page }} hash={hash}>
      {to.startsWith('guides/') ? 'Follow a ten-minute guide' : 'Learn more in the manual'}
    </TextLink>
  );
}
