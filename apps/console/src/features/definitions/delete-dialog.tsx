import { type DefinitionKind, KIND_RULES, nounOf } from '@forge/domain';
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { remove } from '../../api/remove';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { DeleteDefinitionDocument, DeletePluginDocument } from './writes.generated';

interface Props {
  definition: { kind: DefinitionKind; name: string; title?: string | null };
  onDeleted: () => void;
  onClose: () => void;
}

/** If something uses it, the server's refusal says what. */
export function DeleteDialog({ definition: { kind, name, title }, onDeleted, onClose }: Props): ReactNode {
  return (
    <ConfirmDialog
      title={`Delete ${title ?? name}?`}
      confirmLabel="Delete"
      danger
      onConfirm={() =>
        (kind === 'plugin'
          ? remove(DeletePluginDocument, { name })
          : remove(DeleteDefinitionDocument, { kind, name })
        ).then(onDeleted)
      }
      onClose={onClose}
    >
      <Text size="sm">
        The {nounOf(kind)} is deleted for everyone, and cannot be brought back. Runs that are under way go on.{' '}
        {KIND_RULES[kind].onDelete}
      </Text>
    </ConfirmDialog>
  );
}
