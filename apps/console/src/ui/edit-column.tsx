import { Menu } from '@mantine/core';
import { Pencil, Trash2 } from 'lucide-react';
import { ActionMenu } from './action-menu';
import type { Column } from './data-table';

/** A table's last column, with a menu to edit or delete each row. */
export function editColumn<Row extends { name: string }>(
  onEdit: (row: Row) => void,
  onDelete: (row: Row) => void,
): Column<Row> {
  return {
    title: 'Actions',
    untitled: true,
    width: 62,
    cell: (row) => (
      <ActionMenu of={row.name}>
        <Menu.Item leftSection={<Pencil />} onClick={() => onEdit(row)}>
          Edit
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => onDelete(row)}>
          Delete
        </Menu.Item>
      </ActionMenu>
    ),
  };
}
