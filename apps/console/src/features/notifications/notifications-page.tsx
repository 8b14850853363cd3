import { Button, Checkbox, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Bell, CheckCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { usePreference } from '../../api/preferences';
import { useLoad } from '../../api/query';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { notifyError } from '../../ui/notify';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { ApprovalsChangedDocument } from '../approvals/changes.generated';
import {
  MarkNotificationsReadDocument,
  NotificationsDocument,
  type NotificationsQuery,
} from './notifications.generated';
import { NotificationsChangedDocument } from './unread.generated';

type Notification = NotificationsQuery['notifications']['nodes'][number];

/** With no ids, all of them. */
function markRead(ids?: string[]): void {
  client.mutate({ mutation: MarkNotificationsReadDocument, variables: { ids } }).catch(notifyError);
}

const COLUMNS: Column<Notification>[] = [
  {
    title: 'What happened',
    cell: ({ id, title, text, path, readAt }) => (
      <>
        <RowLink to={path} onClick={() => readAt ?? markRead([id])}>
          {title}
        </RowLink>
        <Text size="xs" c="dimmed" truncate>
          {text}
        </Text>
      </>
    ),
  },
  {
    title: 'Unread',
    untitled: true,
    width: 80,
    cell: ({ readAt }) => !readAt && <Tag tone="active">New</Tag>,
  },
  { title: 'When', width: 140, cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
];

export function NotificationsPage(): ReactNode {
  const { after } = useSearch({ from: '/app/notifications' });
  const query = useLoad(NotificationsDocument, { after });
  useLive(NotificationsChangedDocument, query.refresh);
  // One that has been read still changes when its question is decided.
  useLive(ApprovalsChangedDocument, query.refresh);
  const [byMail, setByMail] = usePreference<boolean>('mail', [true, false]);
  const empty = (
    <EmptyState icon={Bell} title="Nothing to tell" manual="reference/notifications">
      Questions and issues for you show here, and so do the runs that you are listed to hear of.
    </EmptyState>
  );
  return (
    <Page
      title="Notifications"
      actions={
        <Button
          variant="default"
          leftSection={<CheckCheck />}
          disabled={!query.data?.unreadNotifications}
          onClick={() => markRead()}
        >
          Mark all read
        </Button>
      }
    >
      <Checkbox
        label="Mail them to me too"
        description="From every workspace, if the operator has set up mail"
        checked={byMail ?? true}
        onChange={({ target }) => void setByMail(target.checked).catch(notifyError)}
      />
      <PagedList query={query} select={(data) => data.notifications} empty={empty}>
        {(rows) => <DataTable label="Notifications" columns={COLUMNS} rows={rows} />}
      </PagedList>
    </Page>
  );
}
