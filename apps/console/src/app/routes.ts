import type { Role } from '@forge/domain';
import { createRootRoute, createRoute, redirect } from '@tanstack/react-router';
import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import { loadViewer } from './session';
import { Shell } from './shell';

export interface NavEntry {
  group: 'Build' | 'Operate' | 'Settings';
  label: string;
  icon: LucideIcon;
  /** The lowest role that sees it, and may open its page. Default: viewer. */
  role?: Role;
  /** Shown after the label. */
  badge?: ComponentType;
}

declare module '@tanstack/react-router' {
  interface StaticDataRouteOption {
    /** Puts the route in the sidebar. */
    nav?: NavEntry;
    /** The lowest role that may open a page which is not in the sidebar. */
    role?: Role;
  }
}

/** The parent of pages that need no session. */
export const rootRoute = createRootRoute();

/** The parent of pages inside the shell. */
export const appRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: 'app',
  component: Shell,
  async beforeLoad({ location }): Promise<void> {
    if (await loadViewer()) return;
    const next = location.href === '/' ? undefined : location.href;
    redirect({ to: '/sign-in', search: { next }, replace: true, throw: true });
  },
});

/** A route's `validateSearch`, for parameters that are all optional text. */
export function searchParams<Name extends string>(
  ...names: Name[]
): (search: Record<string, unknown>) => { [Key in Name]?: string } {
  return (search) =>
    Object.fromEntries(names.map((name) => [name, search[name] || undefined])) as { [Key in Name]?: string };
}
