import { hasRole, type Role } from '@forge/domain';
import { type AnyRoute, useLocation, useRouter } from '@tanstack/react-router';
import { Cable, type LucideIcon, Settings } from 'lucide-react';
import { type ComponentType } from 'react';
import { useSession } from './session';

export interface NavEntry {
  /** Build and Operate are listed in the sidebar. The other two are one entry each, and have a page that lists theirs. */
  group: 'Build' | 'Operate' | 'Connections' | 'Settings';
  label: string;
  /** On that page, under its label. */
  about?: string;
  icon: LucideIcon;
  /** The lowest role that sees it, and may open its page. Default: viewer. */
  role?: Role;
  /** Shown after the label. */
  badge?: ComponentType;
}

declare module '@tanstack/react-router' {
  interface StaticDataRouteOption {
    /** Puts the route in the navigation and the search palette. */
    nav?: NavEntry;
    /** The lowest role that may open a page which has no `nav`. */
    role?: Role;
  }
}

type Entry = NavEntry & { to: string };

/** The groups that are one entry of the sidebar each. */
export const SECTIONS = [
  { label: 'Connections', to: '/connections', icon: Cable },
  { label: 'Settings', to: '/settings', icon: Settings },
] as const;

/** The pages that this person may open. */
export function useEntries(): Entry[] {
  const { workspace } = useSession();
  const routes: AnyRoute[] = Object.values(useRouter().routesById);
  return routes.flatMap(({ options, fullPath }) => {
    const nav = options.staticData?.nav;
    return nav && hasRole(workspace.role, nav.role ?? 'viewer') ? { ...nav, to: fullPath as string } : [];
  });
}

/** The group of the open page, or of the list that it is from. */
export function useOpenGroup(): NavEntry['group'] | undefined {
  const path = useLocation({ select: ({ pathname }) => pathname });
  const entry = useEntries().find(({ to }) => `${path}/`.startsWith(`${to}/`));
  return entry?.group ?? SECTIONS.find(({ to }) => to === path)?.label;
}
