import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;

/** The wizard's `step`, the `view` of the edit, the id of the step that is `open`, the triggers' page, and a new one's `plugin`. */
const PLACE = ['step', 'view', 'open', 'after', 'plugin'] as const;

const edit = lazyRouteComponent(() => import('./pages'), 'EditPage');
const history = lazyRouteComponent(() => import('./history/history-page'), 'HistoryPage');

// Under /new, because `new` is a legal name for a definition.
export const editorRoutes = [
  createRoute({
    getParentRoute,
    path: '/new/agent',
    staticData: { role: 'builder' },
    validateSearch: searchParams(...PLACE, 'generation'),
    component: lazyRouteComponent(() => import('./pages'), 'NewAgentPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/new/workflow',
    staticData: { role: 'builder' },
    validateSearch: searchParams(...PLACE),
    component: lazyRouteComponent(() => import('./pages'), 'NewWorkflowPage'),
  }),
  createRoute({
    getParentRoute,
    path: '/agents/$name/edit',
    staticData: { role: 'builder' },
    validateSearch: searchParams(...PLACE),
    component: edit,
  }),
  createRoute({
    getParentRoute,
    path: '/workflows/$name/edit',
    staticData: { role: 'builder' },
    validateSearch: searchParams(...PLACE),
    component: edit,
  }),
  createRoute({
    getParentRoute,
    path: '/agents/$name/history',
    validateSearch: searchParams('version', 'after'),
    component: history,
  }),
  createRoute({
    getParentRoute,
    path: '/workflows/$name/history',
    validateSearch: searchParams('version', 'after'),
    component: history,
  }),
] as const;
