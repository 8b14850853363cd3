import { createRoute, createRouter, redirect } from '@tanstack/react-router';
import { agentRoutes } from '../features/agent/routes';
import { approvalRoutes } from '../features/approvals/routes';
import { authRoutes } from '../features/auth/routes';
import { chatRoutes } from '../features/chat/routes';
import { definitionRoutes } from '../features/definitions/routes';
import { editorRoutes } from '../features/editor/routes';
import { publishingRoutes } from '../features/publishing/routes';
import { forgeRoutes } from '../features/forge/routes';
import { generateRoutes } from '../features/generate/routes';
import { issueRoutes } from '../features/issues/routes';
import { configRoutes, embedRoutes, libraryRoutes } from '../features/library/routes';
import { manualRoutes } from '../features/manual/routes';
import { missionRoutes } from '../features/mission/routes';
import { notificationRoutes } from '../features/notifications/routes';
import { replayRoutes } from '../features/replays/routes';
import { runRoutes } from '../features/runs/routes';
import { settingsRoutes } from '../features/settings/routes';
import { triggerRoutes } from '../features/triggers/routes';
import { usageRoutes } from '../features/usage/routes';
import { CrashPage, NotFoundPage, PendingPage } from './fallback-pages';
import { appRoute, rootRoute } from './routes';

const homeRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/',
  beforeLoad: (): void => void redirect({ to: '/workflows', replace: true, throw: true }),
});

const unknownRoute = createRoute({ getParentRoute: () => appRoute, path: '$', component: NotFoundPage });

/** Each group's entries are listed in this order. */
const pages = [
  homeRoute,
  ...forgeRoutes,
  ...definitionRoutes,
  ...libraryRoutes,
  ...editorRoutes,
  ...publishingRoutes,
  ...generateRoutes,
  ...agentRoutes,
  ...chatRoutes,
  ...approvalRoutes,
  ...notificationRoutes,
  ...missionRoutes,
  ...issueRoutes,
  ...runRoutes,
  ...replayRoutes,
  ...settingsRoutes,
  ...triggerRoutes,
  ...embedRoutes,
  ...configRoutes,
  ...usageRoutes,
  ...manualRoutes,
  unknownRoute,
] as const;

export const router = createRouter({
  routeTree: rootRoute.addChildren([...authRoutes, appRoute.addChildren(pages)]),
  defaultPreload: 'intent',
  defaultPendingComponent: PendingPage,
  defaultPendingMinMs: 0,
  defaultErrorComponent: CrashPage,
  scrollRestoration: true,
  // A page starts afresh for each object.
  defaultRemountDeps: ({ params }) => params,
  // The default reads values as JSON, which would turn a search for 1001 into a number.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch(search: Record<string, string | undefined>) {
    const given = Object.entries(search).filter((entry): entry is [string, string] => Boolean(entry[1]));
    return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
  },
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
