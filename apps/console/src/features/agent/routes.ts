import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute, searchParams } from '../../app/routes';

const view = {
  getParentRoute: (): typeof appRoute => appRoute,
  validateSearch: searchParams('run', 'view', 'step', 'part', 'visit', 'item', 'after'),
  component: lazyRouteComponent(() => import('./agent-page'), 'AgentPage'),
};

export const agentRoutes = [
  createRoute({ ...view, path: '/agents/$name' }),
  createRoute({ ...view, path: '/workflows/$name' }),
] as const;
