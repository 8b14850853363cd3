import {
  Avatar,
  Kbd,
  type MantineColorScheme,
  Menu,
  Text,
  UnstyledButton,
  useMantineColorScheme,
  VisuallyHidden,
} from '@mantine/core';
import { useOs } from '@mantine/hooks';
import { Link } from '@tanstack/react-router';
import {
  Check,
  CircleHelp,
  ChevronsUpDown,
  LogOut,
  type LucideIcon,
  Monitor,
  Moon,
  PanelRight,
  Search,
  Sun,
  UserRound,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { enterWorkspace } from '../api/workspace';
import { Logo } from '../ui/logo';
import { notifyError } from '../ui/notify';
import { type NavEntry, SECTIONS, useEntries, useOpenGroup } from './navigation';
import { signOut, useHasRole, useSession } from './session';
import classes from './sidebar.module.css';

const GROUPS: NavEntry['group'][] = ['Build', 'Operate'];

const SCHEMES: { scheme: MantineColorScheme; label: string; icon: LucideIcon }[] = [
  { scheme: 'light', label: 'Light', icon: Sun },
  { scheme: 'dark', label: 'Dark', icon: Moon },
  { scheme: 'auto', label: 'System', icon: Monitor },
];

/** The entries that carry a count, for a phone, where the sidebar is out of sight. */
export function Shortcuts(): ReactNode {
  return useEntries().map(
    ({ to, label, icon: Icon, badge: Badge }) =>
      Badge && (
        <Link key={to} to={to} className={classes.button}>
          <Icon />
          <VisuallyHidden>{label}</VisuallyHidden>
          <Badge />
        </Link>
      ),
  );
}

export interface SidebarProps {
  onNavigate?: () => void;
  onChat: () => void;
  onSearch: () => void;
}

export function Sidebar({ onNavigate, onChat, onSearch }: SidebarProps): ReactNode {
  const openGroup = useOpenGroup();
  const isMac = useOs() === 'macos';
  const chats = useHasRole('member');
  const entries = useEntries();
  return (
    <div className={classes.sidebar}>
      <WorkspaceMenu />
      <UnstyledButton
        className={classes.button}
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => {
          onNavigate?.();
          onSearch();
        }}
      >
        <Search />
        <span className={classes.grow}>Search</span>
        <Kbd size="xs" visibleFrom="md" aria-hidden>
          {isMac ? '⌘K' : 'Ctrl K'}
        </Kbd>
      </UnstyledButton>
      <nav aria-label="Main" className={classes.nav}>
        {GROUPS.filter((group) => entries.some((entry) => entry.group === group)).map((group) => (
          <div key={group} role="group" aria-label={group}>
            <div className={classes.group}>{group}</div>
            {entries
              .filter((entry) => entry.group === group)
              .map(({ to, label, icon: Icon, badge: Badge }) => (
                <Link key={to} to={to} className={classes.link} onClick={onNavigate}>
                  <Icon />
                  <span className={classes.grow}>{label}</span>
                  {Badge && <Badge />}
                </Link>
              ))}
          </div>
        ))}
        <div className={classes.sections}>
          {SECTIONS.map(({ to, label, icon: Icon }) => (
            <Link
              key={to}
              to={to}
              activeOptions={{ exact: true }}
              aria-current={label === openGroup || undefined}
              className={classes.link}
              onClick={onNavigate}
            >
              <Icon /> {label}
            </Link>
          ))}
        </div>
      </nav>
      {chats && (
        <UnstyledButton
          className={classes.button}
          onClick={() => {
            onNavigate?.();
            onChat();
          }}
        >
          <PanelRight /> Chat beside the page
        </UnstyledButton>
      )}
      <UserMenu onNavigate={onNavigate} />
    </div>
  );
}

function WorkspaceMenu(): ReactNode {
  const { workspace, workspaces } = useSession();
  return (
    <Menu width="target">
      <Menu.Target>
        <UnstyledButton className={classes.button} aria-label={`Workspace: ${workspace.name}`}>
          <Logo size={24} />
          <Text span size="sm" fw={600} truncate className={classes.grow}>
            {workspace.name}
          </Text>
          <ChevronsUpDown />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Workspaces</Menu.Label>
        {workspaces.map(({ id, name, role }) => (
          <Menu.Item
            key={id}
            onClick={() => id !== workspace.id && enterWorkspace(id)}
            aria-current={id === workspace.id}
            rightSection={id === workspace.id && <Check />}
          >
            {name}{' '}
            <Text span size="xs" c="dimmed">
              {role}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function UserMenu({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  const { user } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Menu width="target" position="top">
      <Menu.Target>
        <UnstyledButton className={classes.button} aria-label={`Account: ${user.name}`}>
          <Avatar name={user.name} size={26} color="brand" variant="filled" aria-hidden />
          <span className={classes.grow}>
            <Text size="sm" fw={500} lh={1.3} truncate>
              {user.name}
            </Text>
            <Text size="xs" c="dimmed" lh={1.3} truncate>
              {user.email}
            </Text>
          </span>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} to="/settings/profile" leftSection={<UserRound />} onClick={onNavigate}>
          Profile and password
        </Menu.Item>
        <Menu.Item component={Link} to="/manual" leftSection={<CircleHelp />} onClick={onNavigate}>
          Manual
        </Menu.Item>
        <Menu.Divider />
        <Menu.Label>Theme</Menu.Label>
        {SCHEMES.map(({ scheme, label, icon: Icon }) => (
          <Menu.Item
            key={scheme}
            onClick={() => setColorScheme(scheme)}
            aria-current={scheme === colorScheme}
            leftSection={<Icon />}
            rightSection={scheme === colorScheme && <Check />}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<LogOut />} onClick={() => void signOut().catch(notifyError)}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
