import { useQuery } from '@apollo/client/react';
import { hasRole } from '@forge/domain';
import { Burger, Button, Drawer, Text } from '@mantine/core';
import { useDisclosure, useHotkeys, useMediaQuery, useSessionStorage } from '@mantine/hooks';
import { Outlet, useMatches } from '@tanstack/react-router';
import { WifiOff } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useMemo } from 'react';
import { doubtSession } from '../api/client';
import { useConnection } from '../api/socket';
import { SignInAgain } from '../features/auth/sign-in-again';
import { Doorway } from '../ui/doorway';
import { notifyError } from '../ui/notify';
import { OutlivesPage } from '../ui/unsaved';
import { NoAccessPage } from './fallback-pages';
import { LeavePrompt } from './leave-prompt';
import { SectionTabs } from './section-tabs';
import { SessionContext, signOut, useSession } from './session';
import { SessionDocument } from './session.generated';
import classes from './shell.module.css';
import { Shortcuts, Sidebar, type SidebarProps } from './sidebar';

const NewWorkspaceButton = lazy(async () => ({
  default: (await import('../features/settings/people/new-workspace')).NewWorkspaceButton,
}));

const SideChat = lazy(async () => ({ default: (await import('../features/chat/side/side-chat')).SideChat }));

const Palette = lazy(async () => ({ default: (await import('../features/palette/palette')).Palette }));

export function Shell(): ReactNode {
  const viewer = useQuery(SessionDocument).data?.viewer;
  const session = useMemo(() => viewer?.workspace && { ...viewer, workspace: viewer.workspace }, [viewer]);
  const isPhone = useMediaQuery('(width < 62em)', false, { getInitialValueInEffect: false });
  const [isChatting, setChatting] = useSessionStorage({ key: 'forge.chatting', defaultValue: false });
  const onChat = (): void => setChatting(!isChatting);
  const [isSearching, search] = useDisclosure();
  // Also while a field has the focus.
  useHotkeys([['mod+K', search.toggle]], [], true);
  if (!session) return <NoWorkspace isOperator={viewer?.isOperator ?? false} />;
  return (
    <SessionContext value={session}>
      <div className={classes.shell}>
        <a href="#content" className={classes.skip}>
          Skip to content
        </a>
        <header className={classes.side}>
          {isPhone ? (
            <PhoneBar name={session.workspace.name} onChat={onChat} onSearch={search.open} />
          ) : (
            <Sidebar onChat={onChat} onSearch={search.open} />
          )}
        </header>
        <main id="content" tabIndex={-1} className={classes.main}>
          <ConnectionNotice />
          <SectionTabs />
          <PermittedOutlet />
        </main>
        <OutlivesPage value>
          <Suspense>{isChatting && <SideChat onClose={onChat} />}</Suspense>
        </OutlivesPage>
        <Suspense>{isSearching && <Palette onClose={search.close} />}</Suspense>
      </div>
      <LeavePrompt />
      <SignInAgain />
    </SessionContext>
  );
}

function PermittedOutlet(): ReactNode {
  const { role } = useSession().workspace;
  const lacking = useMatches({
    select: (matches) =>
      matches
        .map(({ staticData }) => staticData.role ?? staticData.nav?.role)
        .find((needed) => needed && !hasRole(role, needed)),
  });
  return lacking ? <NoAccessPage needs={lacking} /> : <Outlet />;
}

function PhoneBar({ name, ...actions }: { name: string } & SidebarProps): ReactNode {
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
          <Sidebar {...actions} onNavigate={close} />
        </Drawer.Content>
      </Drawer.Root>
    </>
  );
}

function ConnectionNotice(): ReactNode {
  const connection = useConnection();
  useEffect(() => {
    if (connection === 'refused') doubtSession();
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

function NoWorkspace({ isOperator }: { isOperator: boolean }): ReactNode {
  return (
    <Doorway
      title="You are in no workspace"
      lead={isOperator ? 'Create one to go on.' : 'Ask an admin for an invitation, then open its link.'}
    >
      <Suspense>{isOperator && <NewWorkspaceButton fullWidth mb="xs" />}</Suspense>
      <Button variant="default" fullWidth onClick={() => void signOut().catch(notifyError)}>
        Sign out
      </Button>
    </Doorway>
  );
}
