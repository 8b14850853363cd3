import { Stack } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { Section } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState, Note } from '../../ui/states';
import { fingerprintOf } from './fingerprint';
import { CollectionChangedDocument, DocumentPassagesDocument } from './knowledge.generated';
import { PassageCard } from './passages';

/** What Forge took from a document, and what it could not. */
export function DocumentText({ collection, name }: { collection: string; name: string }): ReactNode {
  const { after, cited } = useSearch({ strict: false });
  const query = useLoad(DocumentPassagesDocument, { collection, name, after }, { cache: false });
  useLive(CollectionChangedDocument, () => query.refresh(), { collection });
  const { status, error, unread = [], passages = 0 } = query.data?.document ?? {};
  const opensAtCited = cited?.startsWith(`${Number(after ?? 0) + 1}-`);
  const hasChanged =
    opensAtCited && query.data?.documentPassages.nodes.every((node) => fingerprintOf(node) !== cited);
  const empty = (
    <EmptyState icon={FileText} title="No passages">
      {passages > 0 ? 'It has fewer passages than it had.' : 'Nothing has been read from it.'}
    </EmptyState>
  );
  return (
    <Section
      title={name}
      description={
        <>
          The text that Forge took from it, in the passages that a search finds.{' '}
          <TextLink
            to="/knowledge/$name/{-$tab}"
            params={{ name: collection, tab: undefined }}
            search={{}}
            underline="always"
          >
            All documents
          </TextLink>
        </>
      }
    >
      <Stack gap="xs">
        {status === 'failed' && (
          <Note tone="bad" title="It failed">
            {error}
            {passages > 0 && ' What was read before is still searched.'}
          </Note>
        )}
        {(status === 'queued' || status === 'reading') && passages > 0 && (
          <Note tone="attention">It is being read again. These passages are searched until then.</Note>
        )}
        {unread.length > 0 && (
          <Note tone="attention" title="Not all of it was read">
            {unread.join('\n')}
          </Note>
        )}
        {hasChanged ? (
          <Note tone="attention" title="The document has changed since it was cited">
            The passage that was cited is no longer at this place. The reply's own copy of it is as it was.{' '}
            <TextLink to="." search={{ document: name }} underline="always" c="inherit">
              Read the document as it is now
            </TextLink>
          </Note>
        ) : (
          <PagedList query={query} select={(data) => data.documentPassages} empty={empty}>
            {(nodes) =>
              nodes.map((node) => (
                <PassageCard key={node.number} passage={{ ...node, collection, document: name }} />
              ))
            }
          </PagedList>
        )}
      </Stack>
    </Section>
  );
}
