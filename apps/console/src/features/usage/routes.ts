import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { ChartColumn, Wallet } from 'lucide-react';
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
  createRoute({
    getParentRoute: () => appRoute,
    path: '/settings/budgets',
    validateSearch: searchParams('add'),
    staticData: {
      nav: {
        group: 'Settings',
        label: 'Budgets',
        about: 'The most that may be spent in a day or a month',
        icon: Wallet,
        role: 'admin',
      },
    },
    component: lazyRouteComponent(() => import('../budgets/budgets-page'), 'BudgetsPage'),
  }),
] as const;
