import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;

export const replayRoutes = [
  createRoute({
    getParentRoute,
    path: '/replays',
    validateSearch: searchParams('target', 'after'),
    component: lazyRouteComponent(() => import('./list-page'), 'ReplaysPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/replays/$id',
    validateSearch: searchParams('show', 'finding', 'after'),
    component: lazyRouteComponent(() => import('./replay-page'), 'ReplayPage'),
  }),
] as const;
