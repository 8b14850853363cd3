import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute } from '../../app/routes';

export const manualRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/manual/$',
    loader: async ({ params }) => (await import('./files')).loadPage(params._splat ?? ''),
    component: lazyRouteComponent(() => import('./manual-page'), 'ManualPage'),
  }),
] as const;
