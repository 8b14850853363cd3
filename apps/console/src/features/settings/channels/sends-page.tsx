import { Button, Text } from '@mantine/core';
import { useParams, useSearch } from '@tanstack/react-router';
import { Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../../api/client';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { type Column, DataTable } from '../../../ui/data-table';
import { TextLink } from '../../../ui/links';
import { notifyError } from '../../../ui/notify';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { Tag, type Tone } from '../../../ui/status';
import { ExactTime } from '../../../ui/time';
import { SendsDocument, type SendsQuery, TestChannelDocument } from './channels.generated';

type Row = SendsQuery['sends']['nodes'][number];

const STATES: Record<Row['status'], [label: string, tone: Tone]> = {
  pending: ['To be sent', 'neutral'],
  sending: ['Sending', 'active'],
  sent: ['Sent', 'good'],
  failed: ['Failed', 'bad'],
  unknown: ['May be lost', 'attention'],
};

const COLUMNS: Column<Row>[] = [
  {
    title: 'Message',
    cell: ({ title, person, error }) => (
      <>
        <Text size="sm" truncate>
          {person && `To ${person.name}: `}
          {title}
        </Text>
        <Text size="xs" c="dimmed" style={{ whiteSpace: 'normal', overflowWrap: 'anywhere' }}>
          {error}
        </Text>
      </>
    ),
  },
  {
    title: 'State',
    width: 130,
    cell: ({ status }) => <Tag tone={STATES[status][1]}>{STATES[status][0]}</Tag>,
  },
  { title: 'Attempts', width: 100, align: 'right', cell: ({ attempts }) => attempts },
  { title: 'When', width: 220, cell: ({ createdAt }) => <ExactTime at={createdAt} /> },
];

/** A channel's log or, with no name in the path, the mail to people. */
export function SendsPage(): ReactNode {
  const { name } = useParams({ strict: false });
  const { after } = useSearch({ strict: false });
  const query = useLoad(SendsDocument, { channel: name, after });
  const isSending = query.data?.sends.nodes.some(
    ({ status }) => status === 'pending' || status === 'sending',
  );
  useRefreshEvery(isSending ? 1000 : 15_000, query.refresh);
  const test = name && (
    <Button
      leftSection={<Send />}
      onClick={() =>
        void client
          .mutate({ mutation: TestChannelDocument, variables: { name } })
          .then(query.refresh, notifyError)
      }
    >
      Send a test
    </Button>
  );
  const empty = (
    <EmptyState icon={Send} title="Nothing has been sent">
      {name ? 'Send a test to see that it works.' : 'People get mail once the operator sets FORGE_SMTP_URL.'}
    </EmptyState>
  );
  return (
    <Page
      title={name ?? 'Mail to people'}
      parent={
        <TextLink to="/settings/channels" activeOptions={{ exact: true }}>
          Channels
        </TextLink>
      }
      actions={test}
    >
      <PagedList query={query} select={(data) => data.sends} empty={empty}>
        {(rows) => <DataTable label="Messages" columns={COLUMNS} rows={rows} />}
      </PagedList>
    </Page>
  );
}
