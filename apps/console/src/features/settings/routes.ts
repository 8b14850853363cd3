import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import {
  Building2,
  Cpu,
  KeyRound,
  LockKeyhole,
  Megaphone,
  Plug,
  ScrollText,
  Server,
  Users,
} from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;
const group = 'Settings';

const sends = {
  getParentRoute,
  validateSearch: searchParams('after'),
  staticData: { role: 'admin' as const },
  component: lazyRouteComponent(() => import('./channels/sends-page'), 'SendsPage'),
};

export const settingsRoutes = [
  createRoute({
    getParentRoute,
    path: '/settings/profile',
    component: lazyRouteComponent(() => import('./people/profile-page'), 'ProfilePage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/workspace',
    staticData: { nav: { group, label: 'Workspace', icon: Building2 } },
    component: lazyRouteComponent(() => import('./people/workspace-page'), 'WorkspacePage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/members',
    validateSearch: searchParams('show', 'q', 'after'),
    staticData: { nav: { group, label: 'Members', icon: Users } },
    component: lazyRouteComponent(() => import('./people/members-page'), 'MembersPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/models',
    validateSearch: searchParams('add', 'after'),
    staticData: { nav: { group, label: 'Models', icon: Cpu, role: 'builder' } },
    component: lazyRouteComponent(() => import('./models/models-page'), 'ModelsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/tools',
    validateSearch: searchParams('add'),
    staticData: { nav: { group, label: 'MCP servers', icon: Plug, role: 'builder' } },
    component: lazyRouteComponent(() => import('./tools/tools-page'), 'ToolsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/tools/$name',
    staticData: { role: 'builder' },
    component: lazyRouteComponent(() => import('./tools/server-page'), 'ServerPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/runtimes',
    validateSearch: searchParams('add', 'after'),
    staticData: { nav: { group, label: 'Runtimes', icon: Server, role: 'builder' } },
    component: lazyRouteComponent(() => import('./runtimes/runtimes-page'), 'RuntimesPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/channels',
    validateSearch: searchParams('add', 'after'),
    staticData: { nav: { group, label: 'Channels', icon: Megaphone, role: 'admin' } },
    component: lazyRouteComponent(() => import('./channels/channels-page'), 'ChannelsPage'),
  }),
  createRoute({ ...sends, path: '/settings/channels/$name' }),
  createRoute({ ...sends, path: '/settings/mail' }),
  createRoute({
    getParentRoute,
    path: '/settings/secrets',
    validateSearch: searchParams('add', 'q', 'after'),
    staticData: { nav: { group, label: 'Secrets', icon: LockKeyhole, role: 'admin' } },
    component: lazyRouteComponent(() => import('./secrets-page'), 'SecretsPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/keys',
    validateSearch: searchParams('add', 'role', 'after'),
    staticData: { nav: { group, label: 'API keys', icon: KeyRound } },
    component: lazyRouteComponent(() => import('./keys-page'), 'KeysPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/settings/audit',
    validateSearch: searchParams('q', 'action', 'by', 'from', 'to', 'after'),
    staticData: { nav: { group, label: 'Audit log', icon: ScrollText, role: 'admin' } },
    component: lazyRouteComponent(() => import('./audit-page'), 'AuditPage'),
  }),
] as const;
