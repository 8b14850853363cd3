import { Button, Text } from '@mantine/core';
import { ShieldCheck, ShieldOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useHasRole } from '../../app/session';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { listOf } from '../definitions/words';
import type { Item } from '../library/item-page';
import { RevokePluginTrustDocument, TrustPluginDocument } from './plugins.generated';

export function TrustButton({ item: { name, plugin, refresh } }: { item: Item<'plugin'> }): ReactNode {
  // As it was when the question was opened, so that nothing which came since is trusted unseen.
  const [asked, setAsked] = useState<typeof plugin>(null);
  if (!useHasRole('admin') || !plugin) return null;
  const dialog = { onClose: () => setAsked(null) };
  const untrusted = asked?.members.filter(({ trusted }) => !trusted) ?? [];
  return (
    <>
      <Button
        variant="default"
        leftSection={plugin.trusted ? <ShieldOff /> : <ShieldCheck />}
        onClick={() => setAsked(plugin)}
      >
        {plugin.trusted ? 'Revoke trust' : 'Mark as trusted'}
      </Button>
      {asked?.trusted === false && (
        <ConfirmDialog
          title={`Trust ${name}?`}
          confirmLabel="Mark as trusted"
          onConfirm={() =>
            client
              .mutate({ mutation: TrustPluginDocument, variables: { name, revision: asked.revision } })
              .finally(refresh)
          }
          {...dialog}
        >
          <Text size="sm">
            {untrusted.length > 0 && `This also trusts the latest version of ${listOf(untrusted)}. `}
            Its members may then use every MCP server and secret of this workspace, and only an admin can
            import over it.
          </Text>
        </ConfirmDialog>
      )}
      {asked?.trusted && (
        <ConfirmDialog
          title={`Revoke trust in ${name}?`}
          confirmLabel="Revoke trust"
          danger
          onConfirm={() =>
            client.mutate({ mutation: RevokePluginTrustDocument, variables: { name } }).then(refresh)
          }
          {...dialog}
        >
          <Text size="sm">Every version of it and of its members loses the mark.</Text>
        </ConfirmDialog>
      )}
    </>
  );
}
