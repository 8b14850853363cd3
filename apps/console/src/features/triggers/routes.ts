import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Zap } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;

/** `?add=webhook&name=…&message=…` opens the form filled in. */
const ofTarget = {
  getParentRoute,
  validateSearch: searchParams('add', 'name', 'message', 'after'),
  component: lazyRouteComponent(() => import('./list-pages'), 'TargetTriggersPage'),
};

export const triggerRoutes = [
  createRoute({
    getParentRoute,
    path: '/triggers',
    validateSearch: searchParams('after'),
    staticData: {
      nav: {
        group: 'Connections',
        label: 'Triggers',
        about: 'The schedules and webhooks that start runs',
        icon: Zap,
      },
    },
    component: lazyRouteComponent(() => import('./list-pages'), 'AllTriggersPage'),
  }),
  createRoute({ ...ofTarget, path: '/agents/$name/triggers' }),
  createRoute({ ...ofTarget, path: '/workflows/$name/triggers' }),
  createRoute({
    getParentRoute,
    path: '/schedules/$name',
    validateSearch: searchParams('after'),
    component: lazyRouteComponent(() => import('./trigger-page'), 'SchedulePage'),
  }),
  createRoute({
    getParentRoute,
    path: '/webhooks/$name',
    validateSearch: searchParams('after'),
    component: lazyRouteComponent(() => import('./trigger-page'), 'WebhookPage'),
  }),
] as const;
