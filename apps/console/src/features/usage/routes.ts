import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { ChartColumn } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

export const usageRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/usage',
    validateSearch: searchParams('days', 'view'),
    staticData: {
      nav: {
        group: 'Settings',
        label: 'Usage',
        about: 'Runs, failures and spend, by day and by agent',
        icon: ChartColumn,
      },
    },
    component: lazyRouteComponent(() => import('./usage-page'), 'UsagePage'),
  }),
] as const;
