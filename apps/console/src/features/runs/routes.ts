import type { FilterParams } from '@forge/domain';
import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Activity } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';
import { bulkRoutes } from './bulk/routes';
import { filtersIn } from './finding/params';

const runsRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/runs',
  validateSearch: (search: FilterParams): FilterParams => ({ ...filtersIn(search), after: search.after }),
  staticData: { nav: { group: 'Operate', label: 'Runs', icon: Activity } },
  component: lazyRouteComponent(() => import('./list-page'), 'RunsPage'),
});

const failuresRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/runs/failures',
  validateSearch: filtersIn,
  component: lazyRouteComponent(() => import('./finding/failures-page'), 'FailuresPage'),
});

const runRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/runs/$id',
  validateSearch: searchParams('view', 'step', 'part', 'visit', 'item'),
  component: lazyRouteComponent(() => import('./run-page'), 'RunPage'),
});

export const runRoutes = [runsRoute, failuresRoute, runRoute, ...bulkRoutes] as const;
