import { Button } from '@mantine/core';
import { PlugZap } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useMayWrite } from '../../../app/session';

const ConnectDialogs = lazy(async () => ({ default: (await import('./connect-dialogs')).ConnectDialogs }));

/** For wherever a model is first needed. It works in place, so that a draft or a message there is kept. */
export function ConnectModel(): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useMayWrite('provider')) return <div>An admin can connect one under Models.</div>;
  return (
    <div>
      <Button size="xs" mt="xs" leftSection={<PlugZap />} onClick={() => setOpen(true)}>
        Connect a model
      </Button>
      <Suspense>{open && <ConnectDialogs onClose={() => setOpen(false)} />}</Suspense>
    </div>
  );
}
