import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute, searchParams } from '../../../app/routes';

export const bulkRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/runs/bulk',
    validateSearch: searchParams('after'),
    component: lazyRouteComponent(() => import('./list-page'), 'BulkListPage'),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: '/runs/bulk/$id',
    validateSearch: searchParams('show', 'after'),
    component: lazyRouteComponent(() => import('./operation-page'), 'BulkOperationPage'),
  }),
] as const;
