import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Bot, Workflow } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

export const definitionRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/agents',
    validateSearch: searchParams('q', 'after'),
    staticData: { nav: { group: 'Build', label: 'Agents', icon: Bot } },
    component: lazyRouteComponent(() => import('./list-page'), 'AgentsPage'),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: '/workflows',
    validateSearch: searchParams('q', 'after'),
    staticData: { nav: { group: 'Build', label: 'Workflows', icon: Workflow } },
    component: lazyRouteComponent(() => import('./list-page'), 'WorkflowsPage'),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: '/import',
    staticData: { role: 'builder' },
    component: lazyRouteComponent(() => import('./import/import-page'), 'ImportPage'),
  }),
] as const;
