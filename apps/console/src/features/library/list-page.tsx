import { Group } from '@mantine/core';
import { useSearch } from '@tanstack/react-router';
import { Plus, SearchX, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { SearchBox } from '../../ui/filters';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { PagedList } from '../../ui/paged-list';
import { EmptyState } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { DESCRIPTION } from './description-column';
import { KINDS, type LibraryKind } from './kinds';
import { LibraryDocument, type LibraryQuery } from './library.generated';
import { Marks } from './marks';

/** Only a config's has its document. */
export type LibraryRow = LibraryQuery['definitions']['nodes'][number];

interface Props {
  kind: LibraryKind;
  columns?: Column<LibraryRow>[];
  /** Beside the search box. */
  children?: ReactNode;
}

export function LibraryList({ kind, columns = [], children }: Props): ReactNode {
  const { title, description, empty, icon, page } = KINDS[kind];
  const { q, after, target } = useSearch({ strict: false });
  const query = useLoad(LibraryDocument, { kind, search: q, target, after, whole: kind === 'config' });
  const mayBuild = useHasRole('builder');
  const all: Column<LibraryRow>[] = [
    {
      title: 'Name',
      cell: (row) => (
        <Group gap={7}>
          <RowLink to={page} params={{ name: row.name }}>
            {row.title ?? row.name}
          </RowLink>
          <Marks of={row} />
        </Group>
      ),
    },
    DESCRIPTION,
    ...columns,
    {
      title: 'Updated',
      width: 140,
      optional: true,
      cell: ({ updatedAt }) => <RelativeTime at={updatedAt} />,
    },
  ];
  const actions = (
    <>
      {(kind === 'skill' || kind === 'plugin') && (
        <ButtonLink to="/import" variant="default" leftSection={<Upload />}>
          Import
        </ButtonLink>
      )}
      <ButtonLink to={`/new/${kind}`} search={{ target }} leftSection={<Plus />}>
        New {kind}
      </ButtonLink>
    </>
  );
  const none = q ? (
    <EmptyState icon={SearchX} title={`No ${kind} matches`}>
      Try another word from its name or description.
    </EmptyState>
  ) : (
    <EmptyState icon={icon} title={`No ${kind}s yet`} manual={KINDS[kind].manual}>
      {mayBuild ? empty : 'Those that a builder shares with you will be listed here.'}
    </EmptyState>
  );
  return (
    <Page
      title={target ? `${title} of ${target}` : title}
      description={description}
      actions={mayBuild && actions}
    >
      <Group justify="space-between" gap="xs">
        <SearchBox label={`Search ${kind}s`} />
        {children}
      </Group>
      <PagedList query={query} select={(data) => data.definitions} empty={none}>
        {(rows) => <DataTable label={title} columns={all} rows={rows} />}
      </PagedList>
    </Page>
  );
}
