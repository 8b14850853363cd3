import { Group, Text } from '@mantine/core';
import { Plus, Puzzle } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { capitalised, formatCount } from '../../ui/format';
import { ButtonLink } from '../../ui/links';
import { EmptyState } from '../../ui/states';
import { pathOf } from '../definitions/words';
import { DESCRIPTION } from '../library/description-column';
import type { Item } from '../library/item-page';
import { Marks } from '../library/marks';

type Member = NonNullable<Item<'plugin'>['plugin']>['members'][number];

const COLUMNS: Column<Member>[] = [
  {
    title: 'Name',
    cell: (member) => (
      <Group gap={7}>
        <RowLink
          to={member.kind === 'skill' ? '/skills/$name/{-$tab}' : pathOf(member.kind)}
          params={{ name: member.name }}
        >
          {member.title ?? member.name}
        </RowLink>
        <Marks of={member} />
      </Group>
    ),
  },
  { title: 'Kind', width: 110, cell: ({ kind }) => capitalised(kind) },
  DESCRIPTION,
];

export function Members({ item: { name, plugin, document } }: { item: Item<'plugin'> }): ReactNode {
  const mayBuild = useHasRole('builder');
  const members = plugin?.members ?? [];
  return (
    <>
      <Group gap="xs">
        <Text size="sm" c="dimmed" flex="1 1 12rem">
          {document.version && `Version ${document.version} · `}
          {formatCount(members.length, 'member')}
        </Text>
        {mayBuild &&
          (['agent', 'workflow', 'skill'] as const).map((kind) => (
            <ButtonLink
              key={kind}
              to={`/new/${kind}`}
              search={{ plugin: name, step: kind === 'agent' ? 'general' : undefined }}
              variant="default"
              size="xs"
              leftSection={<Plus />}
            >
              New {kind}
            </ButtonLink>
          ))}
      </Group>
      {members.length > 0 ? (
        <DataTable label="Members" columns={COLUMNS} rows={members} />
      ) : (
        <EmptyState icon={Puzzle} title="No members yet">
          Put a new agent, workflow or skill in it, or choose this plugin under Sharing in the editor of one.
        </EmptyState>
      )}
    </>
  );
}
