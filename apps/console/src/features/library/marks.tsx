import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tag } from '../../ui/status';

interface Marked {
  kind: string;
  trusted: boolean;
  visibility: string;
  plugin?: { trusted: boolean } | null;
}

/** Trust is shown only for the kinds whose runs it bears on. */
export function Marks({ of: { kind, trusted, visibility, plugin } }: { of: Marked }): ReactNode {
  const trust =
    (plugin?.trusted ?? trusted) ? (
      <Tag tone="good">
        <ShieldCheck /> Trusted
      </Tag>
    ) : (
      <Tag tone="attention">Untrusted</Tag>
    );
  return (
    <>
      {kind !== 'collection' && kind !== 'evaluation' && trust}
      {visibility === 'private' && <Tag>Private</Tag>}
    </>
  );
}
