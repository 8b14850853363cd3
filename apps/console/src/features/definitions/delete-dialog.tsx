import type { DefinitionKind } from '@forge/domain';
import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { nounOf } from './words';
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
          ? client.mutate({ mutation: DeletePluginDocument, variables: { name } })
          : client.mutate({ mutation: DeleteDefinitionDocument, variables: { kind, name } })
        ).then(onDeleted)
      }
      onClose={onClose}
    >
      <Text size="sm">
        The {nounOf(kind)} is deleted for everyone, and cannot be brought back. Runs that are under way go on.
        {kind === 'schedule' && ' Its history and its ended runs go with it, and the audit log stays.'}
        {kind === 'collection' && ' Its documents and its golden set go with it.'}
        {kind === 'plugin' && ' Its agents, workflows and skills go with it.'}
        {kind === 'embed' && ' It stops on every site at once.'}
        {kind === 'webhook' && ' Its address stops working at once.'}
      </Text>
    </ConfirmDialog>
  );
}
