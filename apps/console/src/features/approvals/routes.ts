import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Inbox } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';
import { InboxCount } from './inbox-count';

const inboxRoute = createRoute({
  getParentRoute: () => appRoute,
  path: '/inbox',
  validateSearch: searchParams('show', 'after'),
  staticData: { nav: { group: 'Operate', label: 'Inbox', icon: Inbox, badge: InboxCount } },
  component: lazyRouteComponent(() => import('./inbox-page'), 'InboxPage'),
});

// The page above draws it, beside the list.
const approvalRoute = createRoute({ getParentRoute: () => inboxRoute, path: '$id' });

export const approvalRoutes = [inboxRoute.addChildren([approvalRoute])] as const;
