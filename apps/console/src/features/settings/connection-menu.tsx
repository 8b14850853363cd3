import type { DefinitionKind } from '@forge/domain';
import { Menu } from '@mantine/core';
import { useNavigate } from '@tanstack/react-router';
import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ActionMenu } from '../../ui/action-menu';
import { DeleteDialog } from '../definitions/delete-dialog';

interface Props {
  kind: DefinitionKind;
  name: string;
  /** Where to go once it is deleted. */
  list: `/settings/${'apis' | 'credentials' | 'databases' | 'tools'}`;
  onEdit: () => void;
  /** Further `Menu.Item`s. */
  children?: ReactNode;
}

/** The menu on a connection's own page. */
export function ConnectionMenu({ kind, name, list, onEdit, children }: Props): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const navigate = useNavigate();
  return (
    <>
      <ActionMenu of={name}>
        <Menu.Item leftSection={<Pencil />} onClick={onEdit}>
          Edit
        </Menu.Item>
        {children}
        <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(true)}>
          Delete
        </Menu.Item>
      </ActionMenu>
      {deleting && (
        <DeleteDialog
          definition={{ kind, name }}
          onDeleted={() => void navigate({ to: list, replace: true, ignoreBlocker: true })}
          onClose={() => setDeleting(false)}
        />
      )}
    </>
  );
}
