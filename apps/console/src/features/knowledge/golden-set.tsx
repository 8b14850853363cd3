import { describeGeneration } from '@forge/domain';
import { Button, Group, SegmentedControl } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useSearch } from '@tanstack/react-router';
import { CircleCheck, FlaskConical, ListChecks, Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { useSetFilters } from '../../ui/filters';
import { ButtonLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { PagedList } from '../../ui/paged-list';
import { MovingRows } from '../../ui/steady';
import { EmptyState, Note } from '../../ui/states';
import type { Tone } from '../../ui/status';
import type { Item } from '../library/item-page';
import { GenerateDialog } from './generate-dialog';
import { EditGoldenDialog, GoldenCard } from './golden-item';
import {
  CancelGoldenGenerationDocument,
  type GoldenItemFragment,
  GoldenSetDocument,
  type GoldenSetQuery,
} from './golden.generated';
import { CollectionChangedDocument } from './knowledge.generated';

type Generation = GoldenSetQuery['goldenGenerations']['nodes'][number];

const TONES: Record<Generation['status'], Tone> = {
  running: 'active',
  finished: 'good',
  capped: 'attention',
  exhausted: 'attention',
  failed: 'bad',
  cancelled: 'neutral',
};

export function GoldenSet({ item }: { item: Item<'collection'> }): ReactNode {
  const collection = item.name;
  const { pendingItems = 0, acceptedItems = 0, outdatedItems = 0 } = item.collection ?? {};
  const { show, after } = useSearch({ strict: false });
  const status = show === 'accepted' || show === 'rejected' || show === 'outdated' ? show : 'pending';
  const query = useLoad(GoldenSetDocument, { collection, status, after }, { cache: false });
  const refresh = (): void => [query, item].forEach((each) => each.refresh());
  useLive(CollectionChangedDocument, refresh, { collection });
  const setFilters = useSetFilters();
  const mayBuild = useHasRole('builder');
  const [generating, { open, close }] = useDisclosure();
  // Not in its card, which goes as soon as someone else reviews the item.
  const [editing, setEditing] = useState<GoldenItemFragment>();
  const last = query.data?.goldenGenerations.nodes[0];
  const views = [
    { value: 'pending', label: `To review (${pendingItems})` },
    { value: 'accepted', label: `Accepted (${acceptedItems})` },
    { value: 'rejected', label: 'Rejected' },
    ...(outdatedItems > 0 || status === 'outdated'
      ? [{ value: 'outdated', label: `Outdated (${outdatedItems})` }]
      : []),
  ];
  const empty = (
    <EmptyState icon={ListChecks} title={status === 'pending' ? 'Nothing to review' : `No ${status} items`}>
      One model writes a question and its answer from a passage, and another checks them. Evaluations use only
      the items that a person accepts.
    </EmptyState>
  );
  return (
    <>
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          aria-label="Show"
          maw="100%"
          style={{ overflowX: 'auto' }}
          data={views}
          value={status}
          onChange={(value) => setFilters({ show: value === 'pending' ? undefined : value })}
        />
        {mayBuild && (
          <Group gap="xs">
            {acceptedItems > 0 && (
              <ButtonLink
                to="/new/evaluation"
                search={{ goldenSet: collection }}
                variant="default"
                leftSection={<FlaskConical />}
              >
                Evaluate with it
              </ButtonLink>
            )}
            {last?.status === 'running' ? (
              <Button
                variant="default"
                onClick={() =>
                  void client
                    .mutate({ mutation: CancelGoldenGenerationDocument, variables: { id: last.id } })
                    .catch(notifyError)
                }
              >
                Stop generating
              </Button>
            ) : (
              <Button leftSection={<Sparkles />} onClick={open}>
                Generate
              </Button>
            )}
          </Group>
        )}
      </Group>
      {last && (
        <Note
          tone={TONES[last.status]}
          icon={last.status === 'finished' ? CircleCheck : undefined}
          role="status"
        >
          {describeGeneration(last)}
        </Note>
      )}
      <PagedList query={query} select={(data) => data.goldenItems} empty={empty}>
        {(items) => (
          <MovingRows rows={items}>
            {(each) => <GoldenCard item={each} onReviewed={refresh} onEdit={() => setEditing(each)} />}
          </MovingRows>
        )}
      </PagedList>
      {editing && (
        <EditGoldenDialog item={editing} onReviewed={refresh} onClose={() => setEditing(undefined)} />
      )}
      {generating && <GenerateDialog collection={collection} onClose={close} />}
    </>
  );
}
