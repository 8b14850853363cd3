import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { client } from '../../../api/client';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { SetDefaultModelsDocument } from './models.generated';
import { refreshModels } from './setup';

export interface DefaultChange {
  type: 'chat' | 'embedding';
  name: string;
  /** False takes the default away. */
  chosen: boolean;
}

function effectOf({ type, chosen }: DefaultChange): string {
  if (type === 'chat') {
    return chosen
      ? 'Agents and workflows that name no model use it, from their next run.'
      : 'Agents and workflows that name no model use the operator’s default, and fail if there is none.';
  }
  return chosen
    ? 'The documents of every collection that names no embedding model are sent to its provider, to be indexed.'
    : 'Collections that name no embedding model are then searched by words alone.';
}

export function DefaultDialog({
  change,
  onClose,
}: {
  change: DefaultChange;
  onClose: () => void;
}): ReactNode {
  const { type, name, chosen } = change;
  const role = type === 'chat' ? 'default model' : 'default embedding model';
  const variables = { [type]: chosen ? name : null };
  return (
    <ConfirmDialog
      title={chosen ? `Make ${name} the ${role}?` : `Stop using ${name} as the ${role}?`}
      confirmLabel={chosen ? 'Make default' : 'Remove default'}
      onConfirm={() => client.mutate({ mutation: SetDefaultModelsDocument, variables }).then(refreshModels)}
      onClose={onClose}
    >
      <Text size="sm">{effectOf(change)}</Text>
    </ConfirmDialog>
  );
}
