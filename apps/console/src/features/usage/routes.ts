import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { ChartColumn } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

export const usageRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/usage',
    validateSearch: searchParams('days', 'view'),
    staticData: { nav: { group: 'Operate', label: 'Usage', icon: ChartColumn } },
    component: lazyRouteComponent(() => import('./usage-page'), 'UsagePage'),
  }),
] as const;
