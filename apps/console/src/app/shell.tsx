import { useQuery } from '@apollo/client/react';
import { Burger, Button, Drawer, Text } from '@mantine/core';
import { useDisclosure, useMediaQuery } from '@mantine/hooks';
import { Outlet } from '@tanstack/react-router';
import { WifiOff } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { goToSignIn } from '../api/client';
import { useConnection } from '../api/socket';
import { Doorway } from '../ui/doorway';
import { notifyError } from '../ui/notify';
import { SessionContext, signOut } from './session';
import { SessionDocument } from './session.generated';
import classes from './shell.module.css';
import { Shortcuts, Sidebar } from './sidebar';

export function Shell(): ReactNode {
  const viewer = useQuery(SessionDocument).data?.viewer;
  const session = useMemo(() => viewer?.workspace && { ...viewer, workspace: viewer.workspace }, [viewer]);
  const isPhone = useMediaQuery('(width < 62em)', false, { getInitialValueInEffect: false });
  if (!session) return <NoWorkspace />;
  return (
    <SessionContext value={session}>
      <div className={classes.shell}>
        <a href="#content" className={classes.skip}>
          Skip to content
        </a>
        <header className={classes.side}>
          {isPhone ? <PhoneBar name={session.workspace.name} /> : <Sidebar />}
        </header>
        <main id="content" tabIndex={-1} className={classes.main}>
          <ConnectionNotice />
          <Outlet />
        </main>
      </div>
    </SessionContext>
  );
}

function PhoneBar({ name }: { name: string }): ReactNode {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Burger size="sm" onClick={open} aria-label="Open the menu" />
      <Text fw={600} size="sm" flex={1} truncate>
        {name}
      </Text>
      <Shortcuts />
      <Drawer.Root opened={opened} onClose={close} size={280}>
        <Drawer.Overlay />
        <Drawer.Content aria-label="Menu">
          <Sidebar onNavigate={close} />
        </Drawer.Content>
      </Drawer.Root>
    </>
  );
}

function ConnectionNotice(): ReactNode {
  const connection = useConnection();
  useEffect(() => {
    if (connection === 'refused') goToSignIn();
  }, [connection]);
  return (
    <div role="status">
      {connection === 'down' && (
        <div className={classes.offline} data-tone="attention">
          <WifiOff /> Reconnecting to Forge. This page may be out of date.
        </div>
      )}
    </div>
  );
}

function NoWorkspace(): ReactNode {
  return (
    <Doorway title="You are in no workspace" lead="Ask an admin for an invitation, then open its link.">
      <Button variant="default" fullWidth onClick={() => void signOut().catch(notifyError)}>
        Sign out
      </Button>
    </Doorway>
  );
}
