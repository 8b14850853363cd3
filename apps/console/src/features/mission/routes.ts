import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { Radar } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

export const missionRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: '/mission-control',
    validateSearch: searchParams('show', 'after'),
    staticData: { nav: { group: 'Operate', label: 'Mission Control', icon: Radar } },
    component: lazyRouteComponent(() => import('./mission-page'), 'MissionPage'),
  }),
] as const;
