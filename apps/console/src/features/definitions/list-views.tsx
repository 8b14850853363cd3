import { Group, Paper, Text, Title } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { ShieldCheck } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { type Column, DataTable, RowLink } from '../../ui/data-table';
import { formatCount } from '../../ui/format';
import { StatusIcon, statusOfRun, Tag } from '../../ui/status';
import { RelativeTime } from '../../ui/time';
import { DESCRIPTION } from '../library/description-column';
import type { RunnablesQuery } from './definitions.generated';
import classes from './list.module.css';
import { pathOf } from './words';

export type Row = RunnablesQuery['definitions']['nodes'][number];

interface Props {
  label: string;
  rows: Row[];
  actionsOf: (row: Row) => ReactNode;
  onContextMenu: (row: Row, event: MouseEvent) => void;
}

export function TableView({ actionsOf, ...table }: Props): ReactNode {
  const columns: Column<Row>[] = [
    {
      title: 'Name',
      cell: (row) => (
        <div className={classes.name}>
          <NameLink row={row} />
          <Marks row={row} />
        </div>
      ),
    },
    DESCRIPTION,
    { title: 'Type', width: 140, optional: true, cell: typeOf },
    { title: 'Last run', width: 160, cell: (row) => <LastRun row={row} /> },
    { title: 'Actions', untitled: true, align: 'right', width: 144, cell: actionsOf },
  ];
  return <DataTable columns={columns} {...table} />;
}

export function CardView({ label, rows, actionsOf, onContextMenu }: Props): ReactNode {
  return (
    <section aria-label={label} className={classes.cards}>
      {rows.map((row) => (
        <Paper
          key={row.id}
          component="article"
          aria-label={row.title ?? row.name}
          withBorder
          className={classes.card}
          onContextMenu={(event) => onContextMenu(row, event)}
        >
          <div className={classes.name}>
            <Title order={2}>
              <NameLink row={row} />
            </Title>
            <Marks row={row} />
          </div>
          <Text size="xs" c="dimmed">
            {typeOf(row)}
          </Text>
          <Text size="sm" lineClamp={3} mt={6}>
            {row.description}
          </Text>
          <Group justify="space-between" wrap="nowrap" gap="xs" className={classes.foot}>
            <LastRun row={row} />
            {actionsOf(row)}
          </Group>
        </Paper>
      ))}
    </section>
  );
}

function typeOf({ utility, stepCount }: Row): string {
  const shape = stepCount > 0 ? formatCount(stepCount, 'step') : 'Chat';
  return utility ? `Utility${stepCount > 0 ? `, ${shape}` : ''}` : shape;
}

function NameLink({ row: { kind, name, title } }: { row: Row }): ReactNode {
  return (
    <RowLink to={pathOf(kind)} params={{ name }}>
      {title ?? name}
    </RowLink>
  );
}

function Marks({ row }: { row: Row }): ReactNode {
  const { version, draft, trusted, trustedVersion, untrustedParts, visibility } = row;
  const [part] = untrustedParts;
  return (
    <>
      {draft && <Tag>{version > 0 ? 'Has a draft' : 'Draft'}</Tag>}
      {version === 0 ? null : trusted && part ? (
        <Tag tone="attention">Untrusted {part.kind}</Tag>
      ) : trusted ? (
        <span role="img" aria-label="Trusted" title="Trusted by an admin" className={classes.trusted}>
          <ShieldCheck />
        </span>
      ) : (
        <Tag tone="attention">{trustedVersion ? `Runs keep v${trustedVersion}` : 'Untrusted'}</Tag>
      )}
      {visibility === 'private' && <Tag>Private</Tag>}
    </>
  );
}

function LastRun({ row: { lastRun } }: { row: Row }): ReactNode {
  if (!lastRun) {
    return (
      <Text span size="sm" c="dimmed">
        Never run
      </Text>
    );
  }
  return (
    <Link to="/runs/$id" params={{ id: lastRun.id }} className={classes.lastRun}>
      <StatusIcon status={statusOfRun(lastRun)} /> <RelativeTime at={lastRun.createdAt} />
    </Link>
  );
}
