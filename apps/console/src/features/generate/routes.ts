import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute } from '../../app/routes';

export const generateRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/generations/$id',
    component: lazyRouteComponent(() => import('./generation-page'), 'GenerationPage'),
  }),
] as const;
