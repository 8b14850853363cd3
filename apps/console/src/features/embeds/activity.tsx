import { formatCost, limitsOfEmbed } from '@forge/domain';
import { Stack, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { formatCount } from '../../ui/format';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { WhenLoaded } from '../../ui/when-loaded';
import { LastTurnDocument } from '../chat/chat.generated';
import { Turns } from '../chat/thread';
import type { Item } from '../library/item-page';
import { RunsChangedDocument } from '../runs/list.generated';
import { formatDay } from '../usage/figures';
import {
  EmbedConversationsDocument,
  type EmbedConversationsQuery,
  EmbedUsageDocument,
  type EmbedUsageQuery,
} from './embeds.generated';

const CONVERSATION: Column<EmbedConversationsQuery['embedConversations']['nodes'][number]>[] = [
  {
    title: 'First message',
    cell: ({ id, title }) => (
      <RowLink to="." search={{ show: id }}>
        {title}
      </RowLink>
    ),
  },
  { title: 'Started', width: 160, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

const DAY: Column<EmbedUsageQuery['embedUsage'][number]>[] = [
  { title: 'Day, in UTC', cell: ({ day }) => formatDay(day) },
  { title: 'Messages', width: 130, align: 'right', cell: ({ messages }) => formatCount(messages) },
  { title: 'Cost', width: 130, align: 'right', cell: ({ costUsd }) => formatCost(costUsd) },
];

export function Conversations({ item: { name } }: { item: Item<'embed'> }): ReactNode {
  const { show, after } = useSearch({ strict: false });
  const query = useLoad(EmbedConversationsDocument, { name, after });
  useLive(RunsChangedDocument, query.refresh);
  if (show) return <Transcript key={show} id={show} />;
  const empty = (
    <EmptyState icon={MessagesSquare} title="No conversations yet">
      Try the preview, or paste the snippet into a page.
    </EmptyState>
  );
  return (
    <PagedList query={query} select={(data) => data.embedConversations} empty={empty}>
      {(rows) => <DataTable label="Conversations" columns={CONVERSATION} rows={rows} />}
    </PagedList>
  );
}

function Transcript({ id }: { id: string }): ReactNode {
  const { data, refresh } = useLoad(LastTurnDocument, { id }, { cache: false });
  useLive(RunsChangedDocument, refresh);
  return (
    <Stack maw="48rem" role="log" aria-label="Conversation">
      <Turns conversationId={id} lastId={data?.runs.nodes[0]?.id} namesSteps={false} />
    </Stack>
  );
}

export function Usage({ item: { name, document } }: { item: Item<'embed'> }): ReactNode {
  const query = useLoad(EmbedUsageDocument, { name });
  useLive(RunsChangedDocument, query.refresh);
  const { messagesPerDay, spendUsdPerDay } = limitsOfEmbed(document);
  return (
    <WhenLoaded query={query}>
      {({ embedUsage: days }) => (
        <>
          <Text size="sm">
            Today it has taken {formatCount(days[0]?.messages ?? 0)} of{' '}
            {formatCount(messagesPerDay, 'message')}
            {spendUsdPerDay === null
              ? ', and it has no spend limit.'
              : `, and spent ${formatCost(days[0]?.costUsd ?? null)} of ${formatCost(spendUsdPerDay)}.`}
          </Text>
          <DataTable<(typeof days)[number] & { id: string }>
            label="The last 30 days"
            columns={DAY}
            rows={days.map((each) => ({ ...each, id: each.day }))}
          />
        </>
      )}
    </WhenLoaded>
  );
}
