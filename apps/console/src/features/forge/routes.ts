import { createRoute, lazyRouteComponent, redirect } from '@tanstack/react-router';
import { Sparkles } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;

const forgeRoute = createRoute({
  getParentRoute,
  path: '/forge',
  validateSearch: searchParams('after'),
  staticData: { nav: { group: 'Build', label: 'Forge', icon: Sparkles, role: 'member' } },
  component: lazyRouteComponent(() => import('./forge-page'), 'ForgePage'),
});

// The page above draws this, beside the history.
const threadRoute = createRoute({ getParentRoute: () => forgeRoute, path: '$id' });

// Forge's runs link to their agent and their conversation, as any run does.
const asAgent = createRoute({
  getParentRoute,
  path: '/agents/forge',
  beforeLoad: (): void => void redirect({ to: '/forge', replace: true, throw: true }),
});
const asChat = createRoute({
  getParentRoute,
  path: '/chat/forge/$id',
  beforeLoad: ({ params }): void =>
    void redirect({ href: `/forge/${params.id}`, replace: true, throw: true }),
});

export const forgeRoutes = [forgeRoute.addChildren([threadRoute]), asAgent, asChat] as const;
