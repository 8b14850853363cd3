import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { CircleDot } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

export const issueRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/issues',
    validateSearch: searchParams('show', 'q', 'after'),
    staticData: { nav: { group: 'Operate', label: 'Issues', icon: CircleDot } },
    component: lazyRouteComponent(() => import('./list-page'), 'IssuesPage'),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: '/issues/$id',
    component: lazyRouteComponent(() => import('./issue-page'), 'IssuePage'),
  }),
] as const;
