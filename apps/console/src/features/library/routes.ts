import { createRoute, lazyRouteComponent } from '@tanstack/react-router';
import { AppWindow, BookOpen, FlaskConical, GraduationCap, Puzzle, SlidersHorizontal } from 'lucide-react';
import { appRoute, searchParams } from '../../app/routes';

const getParentRoute = (): typeof appRoute => appRoute;
const list = { getParentRoute, validateSearch: searchParams('q', 'after', 'target') };
const create = {
  getParentRoute,
  validateSearch: searchParams('plugin', 'target', 'goldenSet'),
  staticData: { role: 'builder' },
} as const;
const item = {
  getParentRoute,
  validateSearch: searchParams('q', 'after', 'version', 'show', 'document', 'cited'),
};

const skills = (): Promise<typeof import('../skills/pages')> => import('../skills/pages');
const plugins = (): Promise<typeof import('../plugins/pages')> => import('../plugins/pages');
const knowledge = (): Promise<typeof import('../knowledge/pages')> => import('../knowledge/pages');
const evaluations = (): Promise<typeof import('../evaluations/pages')> => import('../evaluations/pages');
const embeds = (): Promise<typeof import('../embeds/pages')> => import('../embeds/pages');
const configs = (): Promise<typeof import('../configs/pages')> => import('../configs/pages');

export const configRoutes = [
  createRoute({
    ...list,
    path: '/configs',
    staticData: {
      nav: {
        group: 'Settings',
        label: 'Configs',
        about: 'Values that differ between workspaces',
        icon: SlidersHorizontal,
      },
    },
    component: lazyRouteComponent(configs, 'ConfigsPage'),
  }),
  createRoute({
    ...create,
    path: '/new/config',
    validateSearch: searchParams('add'),
    component: lazyRouteComponent(configs, 'NewConfigPage'),
  }),
  createRoute({
    ...item,
    path: '/configs/$name/{-$tab}',
    component: lazyRouteComponent(configs, 'ConfigPage'),
  }),
] as const;

export const embedRoutes = [
  createRoute({
    ...list,
    path: '/embeds',
    staticData: {
      nav: { group: 'Connections', label: 'Embeds', about: 'Chats on your own websites', icon: AppWindow },
    },
    component: lazyRouteComponent(embeds, 'EmbedsPage'),
  }),
  createRoute({ ...create, path: '/new/embed', component: lazyRouteComponent(embeds, 'NewEmbedPage') }),
  createRoute({ ...item, path: '/embeds/$name/{-$tab}', component: lazyRouteComponent(embeds, 'EmbedPage') }),
] as const;

export const libraryRoutes = [
  createRoute({
    ...list,
    path: '/skills',
    staticData: { nav: { group: 'Build', label: 'Skills', icon: GraduationCap } },
    component: lazyRouteComponent(skills, 'SkillsPage'),
  }),
  createRoute({ ...create, path: '/new/skill', component: lazyRouteComponent(skills, 'NewSkillPage') }),
  createRoute({ ...item, path: '/skills/$name/{-$tab}', component: lazyRouteComponent(skills, 'SkillPage') }),
  createRoute({
    ...list,
    path: '/plugins',
    staticData: { nav: { group: 'Build', label: 'Plugins', icon: Puzzle } },
    component: lazyRouteComponent(plugins, 'PluginsPage'),
  }),
  createRoute({ ...create, path: '/new/plugin', component: lazyRouteComponent(plugins, 'NewPluginPage') }),
  createRoute({
    ...item,
    path: '/plugins/$name/{-$tab}',
    component: lazyRouteComponent(plugins, 'PluginPage'),
  }),
  createRoute({
    ...list,
    path: '/knowledge',
    staticData: { nav: { group: 'Build', label: 'Knowledge', icon: BookOpen } },
    component: lazyRouteComponent(knowledge, 'CollectionsPage'),
  }),
  createRoute({
    ...create,
    path: '/new/collection',
    component: lazyRouteComponent(knowledge, 'NewCollectionPage'),
  }),
  createRoute({
    ...item,
    path: '/knowledge/$name/{-$tab}',
    component: lazyRouteComponent(knowledge, 'CollectionPage'),
  }),
  createRoute({
    ...list,
    path: '/evaluations',
    staticData: { nav: { group: 'Build', label: 'Evaluations', icon: FlaskConical } },
    component: lazyRouteComponent(evaluations, 'EvaluationsPage'),
  }),
  createRoute({
    ...create,
    path: '/new/evaluation',
    component: lazyRouteComponent(evaluations, 'NewEvaluationPage'),
  }),
  createRoute({
    ...item,
    path: '/evaluations/$name/{-$tab}',
    component: lazyRouteComponent(evaluations, 'EvaluationPage'),
  }),
  createRoute({ ...list, path: '/results', component: lazyRouteComponent(evaluations, 'AllResultsPage') }),
  createRoute({
    getParentRoute,
    path: '/results/$id',
    validateSearch: searchParams('base', 'show', 'after'),
    component: lazyRouteComponent(() => import('../evaluations/result-page'), 'ResultPage'),
  }),
] as const;
