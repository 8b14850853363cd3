import { Button, Menu, Text } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Pencil, Plane, Plus, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useHasRole, useSession } from '../../../app/session';
import { ActionMenu } from '../../../ui/action-menu';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { type Column, DataTable } from '../../../ui/data-table';
import { Page } from '../../../ui/page';
import { PagedList } from '../../../ui/paged-list';
import { EmptyState } from '../../../ui/states';
import { formatExact } from '../../../ui/time';
import { type Absence, AwayDialog } from './away-dialog';
import { AbsencesDocument, EndAbsenceDocument } from './away.generated';

function Day({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatExact(at)}>
      {new Date(at).toLocaleDateString(undefined, { dateStyle: 'medium' })}
    </time>
  );
}

export function AwayPage(): ReactNode {
  const { after } = useSearch({ from: '/app/settings/away' });
  const query = useLoad(AbsencesDocument, { after });
  const { user } = useSession();
  const decides = useHasRole('member');
  const isAdmin = useHasRole('admin');
  const [editing, setEditing] = useState<{ absence?: Absence }>();
  const [ending, setEnding] = useState<Absence>();
  const columns: Column<Absence>[] = [
    { title: 'Who is away', cell: ({ member }) => member.name },
    { title: 'Stand-in', cell: ({ standIn }) => standIn.name },
    { title: 'First day', width: 180, cell: ({ startsAt }) => <Day at={startsAt} /> },
    {
      title: 'Last day',
      width: 180,
      cell: ({ endsAt }) => <Day at={new Date(Date.parse(endsAt) - 1).toISOString()} />,
    },
    {
      title: 'Actions',
      untitled: true,
      width: 62,
      cell: (absence) =>
        (isAdmin || absence.member.id === user.id) && (
          <ActionMenu of={absence.member.name}>
            <Menu.Item leftSection={<Pencil />} onClick={() => setEditing({ absence })}>
              Change
            </Menu.Item>
            <Menu.Item leftSection={<Undo2 />} onClick={() => setEnding(absence)}>
              End
            </Menu.Item>
          </ActionMenu>
        ),
    },
  ];
  const empty = (
    <EmptyState icon={Plane} title="Nobody is away" manual="operating/groups#being-away">
      Before you go, choose who decides your approvals meanwhile.
    </EmptyState>
  );
  return (
    <Page
      title="Away"
      description="Who is or will be away, and who decides their approvals meanwhile."
      actions={
        decides && (
          <Button leftSection={<Plus />} onClick={() => setEditing({})}>
            Plan an absence
          </Button>
        )
      }
    >
      <PagedList query={query} select={(data) => data.absences} empty={empty}>
        {(rows) => <DataTable label="Absences" columns={columns} rows={rows} />}
      </PagedList>
      {editing && <AwayDialog {...editing} onSaved={query.refresh} onClose={() => setEditing(undefined)} />}
      {ending && (
        <ConfirmDialog
          title={`End ${ending.member.name}’s absence?`}
          confirmLabel="End it"
          onConfirm={() =>
            client
              .mutate({ mutation: EndAbsenceDocument, variables: { member: ending.member.email } })
              .then(query.refresh)
          }
          onClose={() => setEnding(undefined)}
        >
          <Text size="sm">{ending.standIn.name} no longer stands in. What they have decided stands.</Text>
        </ConfirmDialog>
      )}
    </Page>
  );
}
