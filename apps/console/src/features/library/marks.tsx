import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tag } from '../../ui/status';

interface Marked {
  kind: string;
  version: number;
  draft?: object | null;
  trusted: boolean;
  visibility: string;
  embed?: { revokedAt: string | null } | null;
  plugin?: { trusted: boolean } | null;
}

/** Trust is shown only for the kinds whose runs it bears on. */
export function Marks({
  of: { kind, version, draft, trusted, visibility, plugin, embed },
}: {
  of: Marked;
}): ReactNode {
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
      {draft && <Tag>{version > 0 ? 'Has a draft' : 'Draft'}</Tag>}
      {version > 0 && !['collection', 'evaluation', 'embed'].includes(kind) && trust}
      {embed?.revokedAt && <Tag tone="bad">Revoked</Tag>}
      {visibility === 'private' && <Tag>Private</Tag>}
    </>
  );
}
