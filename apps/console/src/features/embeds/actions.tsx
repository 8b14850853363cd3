import { Button, Text } from '@mantine/core';
import { Ban, KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useHasRole } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import type { Item } from '../library/item-page';
import { RegenerateEmbedKeyDocument, RevokeEmbedDocument } from './embeds.generated';

export function EmbedActions({ item: { name, embed, refresh } }: { item: Item<'embed'> }): ReactNode {
  const [asking, setAsking] = useState<'regenerate' | 'revoke'>();
  if (!useHasRole('builder') || embed?.revokedAt) return null;
  const variables = { name };
  const dialog = { danger: true, onClose: () => setAsking(undefined) };
  return (
    <>
      <Button variant="default" leftSection={<KeyRound />} onClick={() => setAsking('regenerate')}>
        Regenerate key
      </Button>
      <Button variant="default" leftSection={<Ban />} onClick={() => setAsking('revoke')}>
        Revoke
      </Button>
      {asking === 'regenerate' && (
        <ConfirmDialog
          title="Regenerate the key?"
          confirmLabel="Regenerate"
          onConfirm={() => client.mutate({ mutation: RegenerateEmbedKeyDocument, variables }).then(refresh)}
          {...dialog}
        >
          <Text size="sm">Every site stops working until it has the new snippet.</Text>
        </ConfirmDialog>
      )}
      {asking === 'revoke' && (
        <ConfirmDialog
          title={`Revoke ${name}?`}
          confirmLabel="Revoke"
          onConfirm={() => client.mutate({ mutation: RevokeEmbedDocument, variables }).then(refresh)}
          {...dialog}
        >
          <Text size="sm">
            Every site that uses it stops working at once, open chats included. This cannot be undone.
          </Text>
        </ConfirmDialog>
      )}
    </>
  );
}
