import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute, searchParams } from '../../app/routes';

export const publishingRoutes = [
  createRoute({
    getParentRoute: (): typeof appRoute => appRoute,
    path: '/review/$kind/$name',
    staticData: { role: 'builder' },
    validateSearch: searchParams('version'),
    component: lazyRouteComponent(() => import('./review-page'), 'ReviewPage'),
  }),
] as const;
