import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { MessagesSquare } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const playgroundRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/chat',
  validateSearch: searchParams('q', 'after'),
  staticData: { nav: { group: 'Build', label: 'Playground', icon: MessagesSquare, role: 'member' } },
  component: lazyRouteComponent(() => import('./playground-page'), 'PlaygroundPage'),
});

// The page above draws these, beside the history.
const newChatRoute = createRoute({ getParentRoute: () => playgroundRoute, path: '$name' });
const conversationRoute = createRoute({ getParentRoute: () => playgroundRoute, path: '$name/$id' });

export const chatRoutes = [playgroundRoute.addChildren([newChatRoute, conversationRoute])] as const;
