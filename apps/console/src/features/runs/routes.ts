import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Activity } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const runsRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/runs',
  validateSearch: searchParams('of', 'status', 'after'),
  staticData: { nav: { group: 'Operate', label: 'Runs', icon: Activity } },
  component: lazyRouteComponent(() => import('./list-page'), 'RunsPage'),
});

const runRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/runs/$id',
  validateSearch: searchParams('view', 'step', 'part', 'visit', 'item'),
  component: lazyRouteComponent(() => import('./run-page'), 'RunPage'),
});

export const runRoutes = [runsRoute, runRoute] as const;
