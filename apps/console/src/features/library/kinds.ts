import { AppWindow, BookOpen, FlaskConical, GraduationCap, Puzzle, SlidersHorizontal } from 'lucide-react';

/** The kinds that have a list, a page with tabs, and a form. */
export const KINDS = {
  skill: {
    title: 'Skills',
    description: 'Instructions, with their files, that an agent loads when a task calls for them.',
    empty: 'Write one, or import a folder with a SKILL.md.',
    manual: 'reference/plugins#skills',
    icon: GraduationCap,
    list: '/skills',
    page: '/skills/$name/{-$tab}',
  },
  plugin: {
    title: 'Plugins',
    description: 'Agents, workflows and skills that are shared, imported and trusted together.',
    empty: "Create one, or import a zip or a folder, Forge's or Claude Code's.",
    manual: 'reference/plugins#plugins',
    icon: Puzzle,
    list: '/plugins',
    page: '/plugins/$name/{-$tab}',
  },
  collection: {
    title: 'Knowledge',
    description: 'Collections of documents that agents search and cite.',
    empty: 'Create one, upload documents to it, and attach it to an agent.',
    manual: 'guides/first-agent',
    icon: BookOpen,
    list: '/knowledge',
    page: '/knowledge/$name/{-$tab}',
  },
  evaluation: {
    title: 'Evaluations',
    description: 'Cases and scorers that show whether a new version is better.',
    empty: 'Create one, or open any run and add it as a case.',
    manual: 'reference/evaluations',
    icon: FlaskConical,
    list: '/evaluations',
    page: '/evaluations/$name/{-$tab}',
  },
  embed: {
    title: 'Embeds',
    description: 'Agents and workflows that the visitors of a website can chat with.',
    empty: 'Create one, and paste its snippet into a page.',
    manual: 'reference/embeds',
    icon: AppWindow,
    list: '/embeds',
    page: '/embeds/$name/{-$tab}',
  },
  config: {
    title: 'Configs',
    description: 'Values that differ between workspaces, such as an address or a threshold.',
    empty: 'Create one, and write {{config.NAME}} in a step, so that one file serves staging and production.',
    manual: 'reference/configs',
    icon: SlidersHorizontal,
    list: '/configs',
    page: '/configs/$name/{-$tab}',
  },
} as const;

export type LibraryKind = keyof typeof KINDS;
