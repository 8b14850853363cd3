import type { GroupDefinition } from '@forge/domain';
import { Button, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Plus, UsersRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { useMayWrite } from '../../../app/session';
import { type Column, DataTable } from '../../../ui/data-table';
import { editColumn } from '../../../ui/edit-column';
import { SearchBox } from '../../../ui/filters';
import { LongText } from '../../../ui/long-text';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { DeleteDialog } from '../../definitions/delete-dialog';
import { useAdding } from '../adding';
import { GroupDialog } from './group-dialog';
import { GroupsDocument, type GroupsQuery } from './groups.generated';

type Row = GroupsQuery['definitions']['nodes'][number];

const groupOf = ({ document }: Row): GroupDefinition => document as GroupDefinition;

function Members({ row: { groupMembers } }: { row: Row }): ReactNode {
  const names =
    groupMembers?.map(({ user, listed }) => (listed ? user.name : `${user.name} (by sign-on)`)) ?? [];
  return names.length > 0 ? (
    <LongText text={names.join(', ')} limit={160} />
  ) : (
    <Text size="sm" c="dimmed">
      Nobody
    </Text>
  );
}

export function GroupsPage(): ReactNode {
  const { q, after } = useSearch({ from: '/app/settings/groups' });
  const query = useLoad(GroupsDocument, { search: q, after });
  const mayWrite = useMayWrite('group');
  const adding = useAdding();
  const [editing, setEditing] = useState<Row>();
  const [deleting, setDeleting] = useState<Row>();
  const actions = editColumn<Row>(setEditing, setDeleting);
  const columns: Column<Row>[] = [
    {
      title: 'Group',
      width: 260,
      cell: (row) => (
        <>
          <Text size="sm" fw={500} truncate>
            {row.name}
          </Text>
          <Text size="xs" c="dimmed" truncate>
            {groupOf(row).description}
          </Text>
        </>
      ),
    },
    { title: 'In it now', cell: (row) => <Members row={row} /> },
    { title: 'At the sign-on provider', width: 200, cell: (row) => groupOf(row).claim },
    ...(mayWrite ? [actions] : []),
  ];
  const empty = (
    <EmptyState icon={UsersRound} title={q ? 'No group matches' : 'No groups yet'} manual="operating/groups">
      {mayWrite ? 'Make one for a team' : 'An admin can make one for a team'}, and name it in place of its
      people’s addresses.
    </EmptyState>
  );
  return (
    <Page
      title="Groups"
      description="Teams that approve, see or run things. A change holds at once."
      actions={
        <>
          <SearchBox label="Search groups" />
          {mayWrite && (
            <Button leftSection={<Plus />} onClick={adding.open}>
              New group
            </Button>
          )}
        </>
      }
    >
      <PagedList query={query} select={(data) => data.definitions} empty={empty}>
        {(rows) => <DataTable label="Groups" columns={columns} rows={rows} />}
      </PagedList>
      {mayWrite && adding.name !== undefined && (
        <GroupDialog
          group={{ kind: 'group', name: adding.name }}
          onSaved={query.refresh}
          onClose={adding.close}
        />
      )}
      {editing && (
        <GroupDialog
          group={groupOf(editing)}
          base={editing}
          onSaved={query.refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <DeleteDialog
          definition={groupOf(deleting)}
          onDeleted={query.refresh}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
