import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Bell } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';
import { UnreadCount } from './unread-count';

export const notificationRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/notifications',
    validateSearch: searchParams('after'),
    staticData: { nav: { group: 'Operate', label: 'Notifications', icon: Bell, badge: UnreadCount } },
    component: lazyRouteComponent(() => import('./notifications-page'), 'NotificationsPage'),
  }),
] as const;
