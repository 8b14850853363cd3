import { Button, Menu, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Mail, Megaphone, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { ActionMenu } from '../../../ui/action-menu';
import { type Column, DataTable } from '../../../ui/data-table';
import { ButtonLink, TextLink } from '../../../ui/links';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { DeleteDialog } from '../../definitions/delete-dialog';
import { useAdding } from '../adding';
import { CHANNEL_NAMES, ChannelDialog } from './channel-dialog';
import type { Channel } from './channel-values';
import { ChannelsDocument } from './channels.generated';

interface Row {
  id: string;
  version: number;
  channel: Channel;
}

function destinationOf({ type, to, url, channel, direct }: Channel): string | undefined {
  if (type === 'slackApp') return [channel, direct && 'Each approver'].filter(Boolean).join(' · ');
  return to?.join(', ') ?? (typeof url === 'object' ? `The address in the secret ${url.secret}` : url);
}

export function ChannelsPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/channels' });
  const query = useLoad(ChannelsDocument, { after });
  const adding = useAdding();
  const [editing, setEditing] = useState<Row>();
  const [deleting, setDeleting] = useState<Channel>();
  const columns: Column<Row>[] = [
    {
      title: 'Channel',
      cell: ({ channel }) => (
        <>
          <TextLink to="/settings/channels/$name" params={{ name: channel.name }} fw={500}>
            {channel.name}
          </TextLink>
          <Text size="xs" c="dimmed" truncate>
            {destinationOf(channel)}
          </Text>
        </>
      ),
    },
    { title: 'Type', width: 150, cell: ({ channel }) => CHANNEL_NAMES[channel.type] },
    {
      title: 'Steps may post',
      width: 160,
      cell: ({ channel }) => (channel.allowUntrusted ? 'From any run' : 'From trusted runs'),
    },
    {
      title: 'Actions',
      untitled: true,
      width: 62,
      cell: (row) => (
        <ActionMenu of={row.channel.name}>
          <Menu.Item leftSection={<Pencil />} onClick={() => setEditing(row)}>
            Edit
          </Menu.Item>
          <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(row.channel)}>
            Delete
          </Menu.Item>
        </ActionMenu>
      ),
    },
  ];
  const empty = (
    <EmptyState icon={Megaphone} title="No channels yet" manual="reference/notifications#channels">
      Add a mailing list, a Slack channel or a webhook, and name it in a notification list or a Notify step.
    </EmptyState>
  );
  return (
    <Page
      title="Channels"
      description="Where news of runs goes, beside people’s own consoles and mailboxes."
      actions={
        <>
          <ButtonLink to="/settings/mail" variant="default" leftSection={<Mail />}>
            Mail to people
          </ButtonLink>
          <Button leftSection={<Plus />} onClick={adding.open}>
            New channel
          </Button>
        </>
      }
    >
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => (
          <DataTable
            label="Channels"
            columns={columns}
            rows={rows.map(({ id, version, document }) => ({ id, version, channel: document as Channel }))}
          />
        )}
      </PagedList>
      {adding.name !== undefined && (
        <ChannelDialog
          channel={{ kind: 'channel', name: adding.name, type: 'email' }}
          onSaved={query.refresh}
          onClose={adding.close}
        />
      )}
      {editing && (
        <ChannelDialog
          channel={editing.channel}
          base={editing}
          onSaved={query.refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <DeleteDialog
          definition={deleting}
          onDeleted={query.refresh}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
