import { type BoxProps, Table, VisuallyHidden } from '@mantine/core';
import { createLink } from '@tanstack/react-router';
import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import classes from './data-table.module.css';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: number;
  align?: 'right';
  /** Left out on a phone, so only for what the row's own page shows too. */
  optional?: boolean;
  /** Only a screen reader gets the title. */
  untitled?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  onContextMenu?: (row: Row, event: MouseEvent) => void;
}

export function DataTable<Row extends { id: string }>(props: Props<Row>): ReactNode {
  const { label, columns, rows, onContextMenu } = props;
  const layout = ({ align, optional }: Column<Row>): BoxProps => ({
    ta: align,
    visibleFrom: optional ? 'sm' : undefined,
  });
  return (
    <div className={classes.frame}>
      <Table
        aria-label={label}
        layout="fixed"
        horizontalSpacing="md"
        verticalSpacing={9}
        className={classes.table}
      >
        <Table.Thead>
          <Table.Tr>
            {columns.map((column) => (
              <Table.Th key={column.title} w={column.width} {...layout(column)}>
                {column.untitled ? <VisuallyHidden>{column.title}</VisuallyHidden> : column.title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={row.id} onContextMenu={(event) => onContextMenu?.(row, event)}>
              {columns.map((column) => (
                <Table.Td
                  key={column.title}
                  data-title={column.untitled ? undefined : column.title}
                  {...layout(column)}
                >
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

/** A link in a cell that makes its whole row clickable. */
export const RowLink = createLink((props: ComponentProps<'a'>) => (
  <a {...props} className={classes.rowLink} />
));
